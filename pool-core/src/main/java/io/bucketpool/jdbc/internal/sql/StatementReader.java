package io.bucketpool.jdbc.internal.sql;

import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the {@linkplain Trait traits} of one statement. */
final class StatementReader {
    private static final Set<String> QUERIES =
            Set.of("select", "with", "values", "table", "(", "show", "explain", "describe", "desc");
    private static final Set<String> CHANGES = Set.of("insert", "update", "delete", "merge", "replace");
    private static final Set<String> DEFINITIONS =
            Set.of("create", "alter", "drop", "rename", "truncate", "grant", "revoke");

    /** What EXPLAIN ANALYZE can run besides a query or a change. */
    private static final Set<String> EXPLAINED_COMMANDS = Set.of("create", "execute", "declare", "refresh");

    /** With one of these, a query that writes no row still locks one, or leaves something to commit. */
    private static final Set<String> WORK_OF_A_QUERY = Set.of(
            "update",
            "share",
            "pg_notify",
            "lo_from_bytea",
            "lo_unlink",
            "pg_advisory_xact_lock",
            "pg_try_advisory_xact_lock");

    /** The statements of SQL Server and Sybase need no semicolon between them, so any of these may open a transaction. */
    private static final Set<String> OPENERS_IN_A_BATCH =
            Set.of("begin", "exec", "execute", "implicit_transactions", "ansi_defaults", "chained");

    private static final Set<String> NAMES_OF_AUTOCOMMIT =
            Set.of("autocommit", "implicit_transactions", "ansi_defaults", "chained");

    private static final Set<Trait> OF_THE_SESSION = EnumSet.range(Trait.SETS, Trait.LASTS);

    /** A BEGIN that is followed by anything else opens a block of code. */
    private static final Pattern BEGIN =
            Pattern.compile("^ (start transaction |begin ((work|tran|transaction|isolation|read) |$))");

    private static final Pattern END = Pattern.compile(
            "^ (?:(?<commit>commit|end)|rollback|abort) (?:(?:work|tran|transaction) )?(?:(?<chain>and chain )|and no chain )?(?:(?:no )?release )?$");

    private static final Pattern SAVEPOINT = Pattern.compile("^ (savepoint|release|rollback( work| transaction)? to) ");
    private static final Pattern AUTOCOMMIT = Pattern.compile(
            "^ set (?:@ @ )?(?:(?:session|local) (?:\\. )?)?autocommit (?::? ?= )?(?:(?<on>1|on|true)|0|off|false) ");

    private final List<String> tokens;
    private final String first;
    private final Syntax syntax;
    private final Set<Trait> traits = EnumSet.noneOf(Trait.class);

    StatementReader(List<String> tokens, Syntax syntax) {
        this.tokens = tokens;
        this.first = tokens.get(0);
        this.syntax = syntax;
    }

    /** For the tokens of a whole text. */
    static boolean isOneQueryOrChange(List<String> text, Syntax syntax) {
        int end = text.indexOf(";");
        return (QUERIES.contains(text.get(0)) || CHANGES.contains(text.get(0)))
                && (end < 0 || end == text.size() - 1)
                && !text.contains(Lexer.UNCLOSED)
                && ((syntax != Syntax.SQL_SERVER && syntax != Syntax.UNKNOWN)
                        || Collections.disjoint(OPENERS_IN_A_BATCH, text));
    }

    /** @param inBlock whether it is a part of a block of code, where an END or a COMMIT may not run, or not now */
    Traits read(boolean inBlock) {
        if (writes()) {
            traits.add(Trait.WRITES);
        }
        if (syntax == Syntax.UNKNOWN && tokens.contains("set") && !Collections.disjoint(NAMES_OF_AUTOCOMMIT, tokens)) {
            traits.add(Trait.MAY_SWITCH_AUTOCOMMIT);
        }
        // Nearly all SQL ends here, before any pattern is tried.
        if (isHarmlessQueryOrChange()) {
            if (traits.contains(Trait.WRITES) || !Collections.disjoint(WORK_OF_A_QUERY, tokens)) {
                traits.add(Trait.WORKS);
            }
            return Traits.of(traits);
        }
        String text = " " + String.join(" ", tokens) + " ";
        // The statements of SQL Server need no semicolon between them, so anything may follow.
        if (inBlock || !controlsTransaction(text) || syntax == Syntax.SQL_SERVER) {
            readCommand(text);
        }
        return Traits.of(traits);
    }

    private boolean isHarmlessQueryOrChange() {
        return syntax.knowsHarmlessSql()
                && (QUERIES.contains(first) || CHANGES.contains(first))
                && !(first.equals("explain") && !Collections.disjoint(EXPLAINED_COMMANDS, tokens))
                && new FunctionCalls(tokens, syntax).areHarmless();
    }

    private void readCommand(String text) {
        if (!first.equals("set") && traits.stream().allMatch(Trait.WRITES::equals)) {
            traits.add(Trait.WORKS);
        }
        if (defines() && !text.contains(" temporary ")) {
            traits.add(Trait.DEFINES);
        }
        if (syntax.knowsHarmlessSql()) {
            if (syntax.harmlessCommand.matcher(text).find() && new FunctionCalls(tokens, syntax).areHarmless()) {
                return;
            }
            traits.add(Trait.MAY_CHANGE_SESSION);
            readAutoCommit(text);
        }
        syntax.signs.forEach((trait, sign) -> {
            if (sign.matcher(text).find()) {
                traits.addAll(
                        OF_THE_SESSION.contains(trait) ? List.of(trait, Trait.MAY_CHANGE_SESSION) : List.of(trait));
            }
        });
    }

    private void readAutoCommit(String text) {
        Matcher found = AUTOCOMMIT.matcher(text);
        if (found.find()) {
            traits.addAll(
                    found.group("on") == null
                            ? List.of(Trait.TURNS_AUTOCOMMIT_OFF)
                            : List.of(Trait.TURNS_AUTOCOMMIT_ON, Trait.COMMITS));
        }
    }

    private boolean controlsTransaction(String text) {
        Matcher end = END.matcher(text);
        boolean ends = end.find();
        if (ends) {
            traits.add(end.group("commit") == null ? Trait.ROLLS_BACK : Trait.COMMITS);
        }
        if (ends ? end.group("chain") != null : BEGIN.matcher(text).find()) {
            traits.add(Trait.BEGINS);
            return true;
        }
        return ends || SAVEPOINT.matcher(text).find();
    }

    private boolean defines() {
        return DEFINITIONS.contains(first) && tokens.indexOf("session") != 1 && tokens.indexOf("prepare") != 1;
    }

    private boolean writes() {
        if (CHANGES.contains(first) || defines()) {
            // On SQL Server these signs mark a table that only the session has.
            List<String> start = tokens.subList(0, Math.min(tokens.size(), 4));
            return syntax != Syntax.SQL_SERVER || !(start.contains("#") || start.contains("@"));
        }
        // A change in a query follows a parenthesis or ANALYZE. One that is followed by a sign is a function or a
        // column.
        for (int at = 1; at + 1 < tokens.size() && QUERIES.contains(first); at++) {
            String before = tokens.get(at - 1);
            if ((before.equals("(") || before.equals(")") || before.equals("analyze"))
                    && CHANGES.contains(tokens.get(at))
                    && Lexer.isName(tokens.get(at + 1))) {
                return true;
            }
        }
        return false;
    }
}
