package io.bucketpool.jdbc.internal.mask;

import static java.util.stream.Collectors.joining;

import io.bucketpool.jdbc.internal.mask.MaskTokens.Kind;
import io.bucketpool.jdbc.internal.mask.MaskTokens.Token;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Decides for {@link SqlMask} which words are shown. In a query, a word is a name or a keyword. In {@code SET}, in a call
 * and in most other commands it can be a value, so those show only their heads, such as {@code SET search_path TO}.
 */
final class MaskWords {
    /** What the words after a statement's head are. */
    private enum Body {
        /** The head is still to come. */
        NONE,
        NAMES,
        KEYWORDS_AND_VALUES,
        VALUES
    }

    /** The pattern is for the shapes of a statement's first tokens, each of which is followed by a space. */
    private record Head(Pattern pattern, Body body) {
        Head(String pattern, Body body) {
            this(Pattern.compile(pattern), body);
        }
    }

    private static final int LONGEST_HEAD = 16;
    private static final String WORD = "[\\p{L}_@#]\\S* ";
    private static final String NAME = WORD + "(?:(?:\\. )+" + WORD + ")*";
    private static final String SCOPE = "(?:(?:LOCAL|SESSION|GLOBAL|PERSIST|PERSIST_ONLY|CURRENT|DEFAULT) )*";

    private static final List<Head> HEADS = List.of(
            new Head(
                    "(?:\\(|SELECT|WITH|INSERT|UPDATE|DELETE|MERGE|REPLACE|UPSERT|VALUES|TABLE|COPY|EXPLAIN|SHOW"
                            + "|DESCRIBE|ANALYZE|VACUUM|REINDEX|CLUSTER|OPTIMIZE|REFRESH|TRUNCATE|DROP|COMMENT|LOCK|UNLOCK"
                            + "|DECLARE|FETCH|CLOSE|PREPARE|DEALLOCATE|DISCARD|RESET|COMMIT|ROLLBACK|SAVEPOINT|RELEASE|END"
                            + "|(?:START|BEGIN) (?:TRAN|TRANSACTION|WORK|ISOLATION|READ)|CALL NEXT VALUE FOR"
                            + "|SET " + SCOPE + "(?:TRANSACTION|CHARACTERISTICS|CONSTRAINTS)(?! [.=]| TO )"
                            + "|(?:CREATE|ALTER) (?:(?:OR|REPLACE|GLOBAL|LOCAL|TEMP|TEMPORARY|UNLOGGED|CACHED|MEMORY|UNIQUE"
                            + "|CLUSTERED|NONCLUSTERED|MATERIALIZED) )*(?:TABLE|INDEX|VIEW|SEQUENCE|SCHEMA)) ",
                    Body.NAMES),
            new Head("(?:BEGIN|\\{|\\? :?=) ", Body.NONE),
            new Head("SET " + SCOPE + "(?:TIME ZONE |CHARACTER SET |" + NAME + ")?(?:TO )?", Body.VALUES),
            new Head("(?:CALL|EXEC|EXECUTE) (?:@\\S+ = )?(?:AS (?:USER|LOGIN) |" + NAME + ")?", Body.VALUES),
            new Head(
                    "(?:CREATE|ALTER) (?:OR REPLACE )?" + WORD + "(?:IF (?:NOT )?EXISTS )?(?:" + NAME + ")?"
                            + "|(?:GRANT|REVOKE) ",
                    Body.KEYWORDS_AND_VALUES),
            new Head("(?:USE|LISTEN|UNLISTEN|NOTIFY|DO) |" + NAME + "(?=\\( )", Body.VALUES));

    /** SQL Server calls a procedure that is named first. After a semicolon, it could be the rest of a password. */
    private static final Head FIRST_OF_ALL = new Head(NAME, Body.VALUES);

    private static final Set<String> KEYWORDS = Set.of(
            "ALL",
            "AS",
            "DELETE",
            "ENCRYPTED",
            "EXECUTE",
            "FOR",
            "FROM",
            "IN",
            "INSERT",
            "LOGIN",
            "ON",
            "OPTIONS",
            "PASSWORD",
            "RESET",
            "ROLE",
            "SELECT",
            "SET",
            "TO",
            "UPDATE",
            "USER",
            "WITH");

    private static final Set<String> BEFORE_A_VALUE = Set.of("PASSWORD", "BY", "TO", "=", ":=", "=>");
    private static final Set<String> SEPARATORS = Set.of(",", "(", ")", "}", "=", ":=", "=>", "?");
    private static final Token NOTHING = new Token(Kind.END, "", "");

    private final List<Token> tokens;
    private final StringBuilder shown = new StringBuilder();
    private Body body = Body.NONE;
    private boolean first = true;
    private int next;

    MaskWords(List<Token> tokens) {
        this.tokens = tokens;
    }

    String masked() {
        while (next < tokens.size()) {
            if (at(0).is(";") || at(0).kind() == Kind.END) {
                body = Body.NONE;
                first = false;
                take(true);
            } else if (body == Body.NONE || (body == Body.NAMES && startsACall())) {
                takeHead();
            } else {
                take(body == Body.NAMES ? !isPassword() : isNoValue());
            }
        }
        return shown.toString();
    }

    private void takeHead() {
        String shapes = tokens.stream()
                .skip(next)
                .limit(LONGEST_HEAD)
                .map(token -> token.shape() + " ")
                .collect(joining());
        body = Body.VALUES;
        if (HEADS.stream().noneMatch(head -> take(head, shapes)) && first) {
            take(FIRST_OF_ALL, shapes);
        }
    }

    private boolean take(Head head, String shapes) {
        Matcher found = head.pattern().matcher(shapes);
        if (!found.lookingAt()) {
            return false;
        }
        found.group().chars().filter(letter -> letter == ' ').forEach(space -> take(true));
        body = head.body();
        return true;
    }

    private void take(boolean show) {
        Token token = tokens.get(next++);
        shown.append(token.gap());
        if (show && token.kind() != Kind.STRING && token.kind() != Kind.NUMBER) {
            shown.append(token.text());
        } else if (shown.isEmpty() || shown.charAt(shown.length() - 1) != '?') {
            // Pieces with no space between them are one value, as are the two strings round a doubled quote.
            shown.append('?');
        }
    }

    /** SQL Server needs no semicolon between statements. */
    private boolean startsACall() {
        return (at(0).is("EXEC") || at(0).is("EXECUTE")) && !at(-1).is(".") && at(1).isName();
    }

    /** A query may well have a column of that name, so only what looks like a lone value is taken for one. */
    private boolean isPassword() {
        boolean assigned = at(-1).is("=") && at(-2).is("PASSWORD");
        return at(0).isName()
                && (assigned || (at(-1).is("PASSWORD") && at(0).kind() == Kind.QUOTED_NAME))
                && !Set.of(".", "(", "WHEN").contains(at(1).shape());
    }

    private boolean isNoValue() {
        Token token = at(0);
        String before = at(-1).shape();
        if (token.kind() != Kind.WORD) {
            return SEPARATORS.contains(token.text());
        }
        if (before.equals("PASSWORD") || (token.gap().isEmpty() && !SEPARATORS.contains(before))) {
            return false;
        }
        boolean variable = token.text().startsWith("@") || token.text().startsWith("$");
        boolean function = at(1).is("(") && at(1).gap().isEmpty();
        boolean assigned =
                at(1).text().matches(":?=>?") && Set.of(",", "(", "SET").contains(before);
        boolean keyword = body == Body.KEYWORDS_AND_VALUES
                && KEYWORDS.contains(token.shape())
                && !BEFORE_A_VALUE.contains(before);
        return variable || function || assigned || keyword;
    }

    private Token at(int offset) {
        int index = next + offset;
        return index >= 0 && index < tokens.size() ? tokens.get(index) : NOTHING;
    }
}
