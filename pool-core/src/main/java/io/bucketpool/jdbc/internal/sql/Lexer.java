package io.bucketpool.jdbc.internal.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/**
 * Splits SQL into tokens as its database would. A word is in lower case, a quoted name keeps one {@code "} before it, a
 * string is {@link #STRING}, and any other sign is a token of its own. Comments are left out.
 */
final class Lexer {
    static final String STRING = "'";

    /** The last token of a text that ends inside a string. */
    static final String UNCLOSED = "'...";

    /** Opens a comment that MariaDB or MySQL runs. The tokens inside it follow. */
    static final String RUN_COMMENT = "/*!";

    /** How far statements inside strings are followed. */
    private static final int DEEPEST = 4;

    private static final List<String> SIGNS =
            IntStream.range(0, 128).mapToObj(Character::toString).toList();

    private final String sql;
    private final Syntax syntax;
    private final boolean backslashes;
    private final int depth;
    private final List<String> tokens = new ArrayList<>();

    private Lexer(String sql, Syntax syntax, boolean backslashes, int depth) {
        this.depth = depth;
        this.sql = sql;
        this.syntax = syntax;
        this.backslashes = backslashes;
    }

    /** @param backslashes whether a backslash in a plain string takes the next character with it */
    static List<String> tokens(String sql, Syntax syntax, boolean backslashes) {
        return new Lexer(sql, syntax, backslashes, 0).split();
    }

    private List<String> split() {
        int at = 0;
        while (at < sql.length()) {
            at = take(at);
        }
        return tokens;
    }

    static boolean isName(String token) {
        return !token.isEmpty() && (token.charAt(0) == '"' || isInWord(token.charAt(0)));
    }

    // Each of these takes what starts at the given place, and returns where that ends.

    private int take(int at) {
        char first = sql.charAt(at);
        if (isSpace(first)) {
            return at + 1;
        }
        if (isInWord(first)) {
            return first == '$' ? takeDollar(at) : takeWord(at);
        }
        return switch (first) {
            case '\'' -> takeString(at, backslashes);
            case '"' -> takeName(at, '"');
            case '`' -> syntax == Syntax.POSTGRESQL ? takeSign(at) : takeName(at, '`');
            case '[' -> syntax == Syntax.SQL_SERVER ? takeName(at, ']') : takeSign(at);
            default -> takeCommentOrSign(at);
        };
    }

    private int takeSign(int at) {
        tokens.add(SIGNS.get(sql.charAt(at)));
        return at + 1;
    }

    private int takeWord(int at) {
        int end = at + 1;
        while (end < sql.length() && isInWord(sql.charAt(end)) && !isSpace(sql.charAt(end))) {
            end++;
        }
        String word = sql.substring(at, end).toLowerCase(Locale.ROOT);
        if (syntax == Syntax.POSTGRESQL && word.equals("e") && sql.startsWith("'", end)) {
            return takeString(end, true);
        }
        tokens.add(word);
        return end;
    }

    private int takeDollar(int at) {
        int tagEnd = at + 1;
        if (syntax == Syntax.POSTGRESQL && tagEnd < sql.length() && !Character.isDigit(sql.charAt(tagEnd))) {
            while (tagEnd < sql.length() && sql.charAt(tagEnd) != '$' && isInWord(sql.charAt(tagEnd))) {
                tagEnd++;
            }
        }
        if (!sql.startsWith("$", tagEnd) || (syntax != Syntax.POSTGRESQL && syntax != Syntax.H2)) {
            return takeWord(at);
        }
        String tag = sql.substring(at, tagEnd + 1);
        int close = sql.indexOf(tag, tagEnd + 1);
        addString(tagEnd + 1, close < 0 ? sql.length() : close);
        return close < 0 ? sql.length() : close + tag.length();
    }

    private int takeString(int at, boolean escapes) {
        int close = closing(at, '\'', escapes);
        addString(at + 1, close);
        if (close == sql.length()) {
            tokens.add(UNCLOSED);
        }
        return close + 1;
    }

    /** The string after EXECUTE IMMEDIATE is a statement. */
    private void addString(int from, int to) {
        boolean runs = !tokens.isEmpty() && tokens.get(tokens.size() - 1).equals("immediate") && depth < DEEPEST;
        tokens.add(STRING);
        if (runs) {
            tokens.add(";");
            tokens.addAll(
                    new Lexer(sql.substring(from, to).replace("''", "'"), syntax, backslashes, depth + 1).split());
        }
    }

    /** MariaDB and MySQL usually take double quotes for a string. To take that for a name errs on the safe side. */
    private int takeName(int at, char quote) {
        int close = closing(at, quote, backslashes && quote == '"' && syntax == Syntax.MYSQL);
        tokens.add('"' + sql.substring(at + 1, close).toLowerCase(Locale.ROOT));
        return close + 1;
    }

    private int closing(int open, char quote, boolean escapes) {
        for (int at = open + 1; at < sql.length(); at++) {
            char found = sql.charAt(at);
            if (found == quote && (at + 1 == sql.length() || sql.charAt(at + 1) != quote)) {
                return at;
            }
            if (found == quote || (escapes && found == '\\')) {
                at++;
            }
        }
        return sql.length();
    }

    private int takeCommentOrSign(int at) {
        if (sql.startsWith("/*", at)) {
            return syntax == Syntax.MYSQL && (sql.startsWith("!", at + 2) || sql.startsWith("M!", at + 2))
                    ? takeRunComment(at)
                    : skipBlockComment(at);
        }
        if (!startsLineComment(at)) {
            return takeSign(at);
        }
        int end = at;
        while (end < sql.length() && sql.charAt(end) != '\n' && (sql.charAt(end) != '\r' || syntax == Syntax.MYSQL)) {
            end++;
        }
        return end;
    }

    private boolean startsLineComment(int at) {
        if (syntax == Syntax.MYSQL) {
            return sql.charAt(at) == '#'
                    || (sql.startsWith("--", at) && (at + 2 == sql.length() || sql.charAt(at + 2) <= ' '));
        }
        return sql.startsWith("--", at) || (syntax == Syntax.H2 && sql.startsWith("//", at));
    }

    private int takeRunComment(int at) {
        tokens.add(RUN_COMMENT);
        int end = sql.indexOf('!', at) + 1;
        while (end < sql.length() && Character.isDigit(sql.charAt(end))) {
            end++;
        }
        return end;
    }

    private int skipBlockComment(int open) {
        boolean nests = syntax != Syntax.MYSQL && syntax != Syntax.ORACLE;
        int depth = 1;
        int at = open + 2;
        while (depth > 0 && at < sql.length()) {
            int step = sql.startsWith("*/", at) ? -1 : nests && sql.startsWith("/*", at) ? 1 : 0;
            depth += step;
            at += step == 0 ? 1 : 2;
        }
        return at;
    }

    private boolean isSpace(char found) {
        return found <= ' ' || (syntax == Syntax.SQL_SERVER && Character.isSpaceChar(found));
    }

    private static boolean isInWord(char found) {
        return (found >= 'a' && found <= 'z')
                || (found >= 'A' && found <= 'Z')
                || (found >= '0' && found <= '9')
                || found == '_'
                || found == '$'
                || found > 127;
    }
}
