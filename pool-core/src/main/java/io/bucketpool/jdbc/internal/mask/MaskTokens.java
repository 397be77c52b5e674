package io.bucketpool.jdbc.internal.mask;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Splits SQL for {@link SqlMask}, up to the first doubt about where a literal ends. That can depend on the session's
 * settings, as after a backslash, or on a database that the pool does not know. The SQL may also be simply wrong.
 */
final class MaskTokens {
    enum Kind {
        WORD,
        QUOTED_NAME,
        STRING,
        NUMBER,
        SIGN,
        END
    }

    /** @param gap what stands for the spaces and comments before it */
    record Token(Kind kind, String text, String gap) {
        boolean is(String word) {
            return text.equalsIgnoreCase(word);
        }

        boolean isName() {
            return kind == Kind.WORD || kind == Kind.QUOTED_NAME;
        }

        /** One word in capitals, which holds nothing of what was between quotes. */
        String shape() {
            return switch (kind) {
                case QUOTED_NAME -> "NAME";
                case STRING, NUMBER -> "?";
                default -> text.toUpperCase(Locale.ROOT);
            };
        }
    }

    private static final int MOST_READ = 20_000;

    /** To PostgreSQL, every character outside ASCII is a letter. */
    private static final String TAG = "\\$[\\w\\P{ASCII}]*+\\$";

    private static final Pattern TAG_IN_WORD = Pattern.compile(TAG);
    private static final Pattern GLUED = Pattern.compile("[\\w$\\P{ASCII}]");

    /** What may stand right before a quote. Oracle's {@code q} may not, since it chooses another end for the string. */
    private static final Pattern STRING_PREFIX = Pattern.compile("(?i)[benrx]|_\\w+|date|time|timestamp|interval");

    /** One that may be nested, that MySQL runs, that may be no comment, or that may end at a lone carriage return. */
    private static final Pattern UNCLEAR_COMMENT = Pattern.compile(
            "(?s)/\\*.*/\\*.*|/\\*M?[!+].*['\"`].*|(?:--(?!\\s)|#|//).*(?:['\"`$]|/\\*).*" + "|(?!/\\*).*\\r[^\\n].*");

    private final List<Token> tokens = new ArrayList<>();
    private final boolean hasDollarQuotes;
    private final String text;
    private String gap = "";
    private boolean whole;

    MaskTokens(Pattern pattern, boolean hasDollarQuotes, int mostTokens, String sql) {
        this.hasDollarQuotes = hasDollarQuotes;
        text = sql.substring(0, Math.min(sql.length(), MOST_READ));
        whole = text.length() == sql.length();
        read(pattern.matcher(text), mostTokens);
        tokens.add(new Token(Kind.END, "", gap));
    }

    static Pattern pattern(String quotedName, String string, String lineComment, String openingQuote, String word) {
        return Pattern.compile("(?s)(?<space>\\s++)"
                + "|(?<comment>/\\*.*?\\*/|(?:" + lineComment + ")[^\\n]*+)"
                + "|(?<string>" + string + "|(?<tag>" + TAG + ").*?\\k<tag>)"
                + "|(?<number>\\.?\\p{N}[\\p{L}\\p{N}_.]*+(?:(?<=[eE])[+-]\\d++)?)"
                + "|(?<quoted>" + quotedName + ")"
                + "|(?<open>" + openingQuote + "|[\\p{Pi}\\p{Pf}]|/\\*|" + TAG + ")"
                + "|(?<word>(?:@@\\w++\\.|@{0,2})[\\p{L}_][\\p{L}\\p{M}\\p{N}_$]*+|" + word + ")|=>|:=|.");
    }

    /** The last is of the kind {@code END}. */
    List<Token> list() {
        return tokens;
    }

    boolean isWhole() {
        return whole;
    }

    private void read(Matcher found, int mostTokens) {
        while (found.find()) {
            if (tokens.size() > mostTokens || isInDoubt(found)) {
                if (whole && found.group().equals("'")) {
                    forgetAfterFirstString();
                }
                whole = false;
                return;
            }
            if (found.group("space") != null) {
                gap += " ";
            } else if (found.group("comment") != null) {
                gap += "/* ? */";
            } else {
                tokens.add(new Token(kind(found), found.group(), gap));
                gap = "";
            }
        }
    }

    /** A quote is left over, so any string may have been ended by a quote that was meant as part of it. */
    private void forgetAfterFirstString() {
        for (int i = 0; i < tokens.size(); i++) {
            if (tokens.get(i).kind() == Kind.STRING) {
                tokens.subList(i + 1, tokens.size()).clear();
                gap = "";
            }
        }
    }

    private static Kind kind(Matcher found) {
        if (found.group("string") != null) {
            return Kind.STRING;
        }
        if (found.group("number") != null) {
            return Kind.NUMBER;
        }
        if (found.group("quoted") != null) {
            return Kind.QUOTED_NAME;
        }
        return found.group("word") != null ? Kind.WORD : Kind.SIGN;
    }

    private boolean isInDoubt(Matcher found) {
        String piece = found.group();
        if (found.group("comment") != null) {
            return UNCLEAR_COMMENT.matcher(piece).matches();
        }
        if (found.group("tag") != null) {
            return isGlued(found.start() - 1) || (!hasDollarQuotes && piece.matches("(?s).*['\"`].*"));
        }
        return switch (kind(found)) {
            case STRING, QUOTED_NAME -> mayGoOn(piece, found.end());
            case WORD, NUMBER -> isOddWord(piece, found.end());
            default -> found.group("open") != null;
        };
    }

    /** Whether a backslash may have escaped the closing quote, or a word follows it as in {@code 'O'Brien'}. */
    private boolean mayGoOn(String quoted, int end) {
        int backslashes = 0;
        while (quoted.charAt(quoted.length() - 2 - backslashes) == '\\') {
            backslashes++;
        }
        boolean escapeOfLike = quoted.length() == 3 && follows("ESCAPE") && !text.startsWith("'", end);
        return (backslashes % 2 == 1 && !escapeOfLike) || (quoted.startsWith("'") && isGlued(end));
    }

    /** After {@code IDENTIFIED} comes a password, which may have no quotes and any character. */
    private boolean isOddWord(String word, int end) {
        return (text.startsWith("'", end) && !STRING_PREFIX.matcher(word).matches())
                || (word.indexOf('$') >= 0 && TAG_IN_WORD.matcher(word).find())
                || (word.equalsIgnoreCase("IDENTIFIED") && !follows("."));
    }

    private boolean follows(String word) {
        return !tokens.isEmpty() && tokens.get(tokens.size() - 1).is(word);
    }

    private boolean isGlued(int index) {
        return index >= 0
                && index < text.length()
                && GLUED.matcher(text.substring(index, index + 1)).matches();
    }
}
