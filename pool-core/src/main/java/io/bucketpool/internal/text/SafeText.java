package io.bucketpool.internal.text;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Makes other people's text fit for a message, a log or a terminal. It is cut short, and the characters that could
 * start a line, steer a terminal or reverse the text around them are written as Java escapes.
 *
 * <p>Mask any secret first, since what is cut or escaped can no longer be found.
 */
public final class SafeText {

    /** This is also the limit on a pool's name, so that a name is always shown whole. */
    public static final int LONGEST_VALUE = 256;

    private static final int LONGEST_MESSAGE = 4_096;

    /** Controls, line separators and marks of direction. Joiners stay, since emoji and several scripts need them. */
    private static final Pattern UNSAFE =
            Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}\\u061C\\u200E\\u200F\\u202A-\\u202E\\u2066-\\u2069]");

    private static final Pattern LINE_BREAK = Pattern.compile("\\R");

    private SafeText() {}

    /** A name or a value. */
    public static String value(@Nullable Object value) {
        return escape(cut(String.valueOf(value), LONGEST_VALUE));
    }

    /** A whole message, such as a driver's, on one line. */
    public static String message(String text) {
        String[] lines = LINE_BREAK.split(cut(text, LONGEST_MESSAGE));
        return escape(
                lines.length == 1
                        ? lines[0]
                        : Arrays.stream(lines).map(String::strip).collect(joining(" ")));
    }

    private static String cut(String text, int limit) {
        if (text.length() <= limit) {
            return text;
        }
        int end = Character.isLowSurrogate(text.charAt(limit)) ? limit - 1 : limit;
        return text.substring(0, end) + "... (" + text.length() + " characters)";
    }

    private static String escape(String text) {
        return UNSAFE.matcher(text)
                .replaceAll(found -> "\\\\u%04X".formatted((int) found.group().charAt(0)));
    }
}
