package io.bucketpool.internal.text;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What an operator aims at. {@code 17.4032} is the 4032nd borrow of connection 17, and a bare {@code 17} is whichever borrow
 * has that connection now.
 *
 * @param number from 1, or 0 for a bare connection
 */
public record BorrowId(long connection, long number) {
    private static final Pattern FORM = Pattern.compile("([0-9]{1,18})(?:\\.([1-9][0-9]{0,17}))?");

    public static BorrowId bare(long connection) {
        return new BorrowId(connection, 0);
    }

    public static BorrowId parse(String text) {
        Matcher id = FORM.matcher(text.strip());
        if (!id.matches()) {
            throw new IllegalArgumentException("'" + SafeText.value(text)
                    + "' is refused: give a borrow, such as 17.4032, or a connection, such as 17");
        }
        return new BorrowId(Long.parseLong(id.group(1)), id.group(2) == null ? 0 : Long.parseLong(id.group(2)));
    }

    public boolean isBare() {
        return number == 0;
    }

    @Override
    public String toString() {
        return isBare() ? Long.toString(connection) : connection + "." + number;
    }
}
