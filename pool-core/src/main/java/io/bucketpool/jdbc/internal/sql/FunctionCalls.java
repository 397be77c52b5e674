package io.bucketpool.jdbc.internal.sql;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;

/**
 * Looks through one query or change for anything that could reach the session: an assignment, or a call of a function that
 * is not known to be harmless. A name before a parenthesis is taken for a call unless its place shows that it cannot be one.
 */
final class FunctionCalls {
    /** After these, INTO names the table of a change. Any other INTO makes a table or sets a variable. */
    private static final Set<String> BEFORE_INTO =
            Set.of("insert", "merge", "replace", "ignore", "low_priority", "high_priority", "delayed");

    /** After these comes a table, an alias or a type. */
    private static final Set<String> BEFORE_NO_CALL = Set.of("into", "insert", "ignore", "as", "ordinality");

    /** An expression may follow the parentheses of these. After any others, a name is an alias. */
    private static final Set<String> LEAD_TO_EXPRESSION = Set.of("on", "operator", "top", "limit", "explain");

    private static final Set<String> OF_SEQUENCES = Set.of("nextval", "lastval", "setval");

    private static final Set<String> START_A_QUERY =
            Set.of("select", "values", "insert", "update", "delete", "merge", "with", "table", "(");

    private final List<String> tokens;
    private final Syntax syntax;

    /** For each parenthesis, where its partner is. */
    private final int[] partner;

    FunctionCalls(List<String> tokens, Syntax syntax) {
        this.tokens = tokens;
        this.syntax = syntax;
        partner = new int[tokens.size()];
        Deque<Integer> open = new ArrayDeque<>();
        for (int at = 0; at < tokens.size(); at++) {
            if (is(at, "(")) {
                open.push(at);
            } else if (is(at, ")") && !open.isEmpty()) {
                partner[at] = open.pop();
                partner[partner[at]] = at;
            }
        }
    }

    boolean areHarmless() {
        for (int at = 0; at < tokens.size(); at++) {
            if (!isHarmless(at)) {
                return false;
            }
        }
        return true;
    }

    private boolean isHarmless(int at) {
        return switch (token(at)) {
            case "(" -> !(Lexer.isName(token(at - 1)) || is(at - 1, "]")) || isHarmlessName(at - 1);
            // Two of them read a system variable, and PostgreSQL has them only in operators.
            case "@" -> syntax == Syntax.POSTGRESQL || is(at - 1, "@") || is(at + 1, "@");
            case "into" -> BEFORE_INTO.contains(keyword(at - 1));
            // To update this view is to SET.
            case "pg_settings", "\"pg_settings" -> !tokens.contains("update");
            case Lexer.RUN_COMMENT -> false;
            default -> true;
        };
    }

    /** For the name before an opening parenthesis. */
    private boolean isHarmlessName(int name) {
        int start = name;
        while (is(start - 1, ".") && Lexer.isName(token(start - 2))) {
            start -= 2;
        }
        boolean builtIn = start == name || (start == name - 2 && is(start, "pg_catalog"));
        return (builtIn && isHarmlessBuiltIn(name)) || isNoCall(start - 1) || definesNamedQuery(name);
    }

    private boolean isHarmlessBuiltIn(int name) {
        int close = partner[name + 1];
        if (syntax == Syntax.POSTGRESQL && is(name, "set_config")) {
            // With true, the setting ends with the transaction.
            return is(close - 2, ",") && is(close - 1, "true");
        }
        if (syntax == Syntax.H2 && (is(name, "rand") || is(name, "random"))) {
            // An argument seeds the session's generator.
            return close == name + 2;
        }
        if (syntax == Syntax.MYSQL && OF_SEQUENCES.contains(token(name))) {
            // MariaDB's take the name of a sequence. MySQL has none, so there people write their own, which take a
            // string.
            return Lexer.isName(token(name + 2));
        }
        return syntax.harmlessNames.contains(token(name));
    }

    private boolean isNoCall(int before) {
        return BEFORE_NO_CALL.contains(keyword(before))
                || (is(before, ":") && is(before - 1, ":"))
                || (is(before, ")") && !LEAD_TO_EXPRESSION.contains(token(partner[before] - 1)));
    }

    /** Whether this is the {@code name (columns) AS (query)} of a WITH. */
    private boolean definesNamedQuery(int name) {
        int as = partner[name + 1] + 1;
        int open = as + 1;
        while (is(open, "not") || is(open, "materialized")) {
            open++;
        }
        return is(as, "as") && is(open, "(") && START_A_QUERY.contains(token(open + 1));
    }

    /** The token, unless its place makes it a column or an alias. */
    private String keyword(int at) {
        return is(at - 1, ".") || is(at - 1, "as") ? "" : token(at);
    }

    private boolean is(int at, String token) {
        return token(at).equals(token);
    }

    private String token(int at) {
        return at >= 0 && at < tokens.size() ? tokens.get(at) : "";
    }
}
