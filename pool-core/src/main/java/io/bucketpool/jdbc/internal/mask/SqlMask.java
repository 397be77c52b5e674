package io.bucketpool.jdbc.internal.mask;

import io.bucketpool.internal.text.SafeText;
import java.util.regex.Pattern;

/**
 * Makes SQL fit to be shown: each value and comment becomes a question mark, and the text is put on one line and cut.
 *
 * <p>{@link MaskTokens} finds the literals, and stops at the first doubt about where one ends. {@link MaskWords} finds the
 * words that may be values too. Each constant is one way of quoting.
 */
public enum SqlMask {
    /** H2 also takes backticks, which are an operator on PostgreSQL, so they must not hold a quote. */
    STANDARD("\"[^\"]*+\"|`[^`'\"$]*+`", "'[^']*+'", "--|//", "['\"`]", "\\$\\d{1,4}+(?![\\w.])"),
    /** Double quotes make a string. That is also the safe guess for an unknown database, where three quotes may open one. */
    MYSQL("`[^`]*+`", "(?!'''[^']|\"\"\"[^\"])(?:'[^']*+'|\"[^\"]*+\")", "--|#|//", "['\"`]", "(?!)"),
    /** Double quotes make a string while {@code QUOTED_IDENTIFIER} is off. */
    SQL_SERVER("\\[[^]]*+](?!])", "'[^']*+'|\"[^\"]*+\"", "--", "['\"\\[]", "#++[\\p{L}_][\\p{L}\\w]*+");

    /** The most characters shown. */
    static final int LONGEST = 1_000;

    private static final String REST = "...";

    private final Pattern token;

    SqlMask(String quotedName, String string, String lineComment, String openingQuote, String otherWord) {
        token = MaskTokens.pattern(quotedName, string, lineComment, openingQuote, otherWord);
    }

    public String apply(String sql) {
        MaskTokens tokens = new MaskTokens(token, this == STANDARD, 2 * LONGEST, sql);
        String line = SafeText.message(new MaskWords(tokens.list()).masked().strip());
        return tokens.isWhole() && line.length() <= LONGEST ? line : cut(line) + REST;
    }

    private static String cut(String line) {
        int end = LONGEST - REST.length();
        return line.length() <= end
                ? line
                : line.substring(0, Character.isLowSurrogate(line.charAt(end)) ? end - 1 : end);
    }
}
