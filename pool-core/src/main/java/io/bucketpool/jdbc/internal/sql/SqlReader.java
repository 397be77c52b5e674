package io.bucketpool.jdbc.internal.sql;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Finds the {@linkplain Trait traits} of a text of SQL, which may hold several statements. */
final class SqlReader {
    private static final Set<String> QUERIES =
            Set.of("select", "with", "values", "table", "(", "show", "explain", "describe", "desc");
    private static final Set<String> CHANGES = Set.of("insert", "update", "delete", "merge", "replace");
    private static final Set<String> DEFINITIONS =
            Set.of("create", "alter", "drop", "rename", "truncate", "grant", "revoke");
    private static final Set<Trait> OF_THE_SESSION = EnumSet.range(Trait.SETS, Trait.LASTS);

    /** A BEGIN that is followed by anything else opens a block of code. */
    private static final Pattern BEGIN =
            Pattern.compile("^ (start transaction |begin ((work|tran|transaction|isolation|read) |$))");

    private static final Pattern COMMIT = Pattern.compile("^ (commit|end) ((work|tran|transaction) )?$");
    private static final Pattern ROLLBACK = Pattern.compile("^ (rollback|abort) ((work|tran|transaction) )?$");
    private static final Pattern SAVEPOINT = Pattern.compile("^ (savepoint|release|rollback( work| transaction)? to) ");

    private final Syntax syntax;
    private final Set<Trait> traits = EnumSet.noneOf(Trait.class);

    private SqlReader(Syntax syntax) {
        this.syntax = syntax;
    }

    static Set<Trait> read(String sql, Syntax syntax) {
        SqlReader reader = new SqlReader(syntax);
        List<String> plain = Lexer.tokens(sql, syntax, false);
        // On these two, a setting decides whether a backslash escapes a quote. Whatever either reading finds counts.
        if ((syntax == Syntax.POSTGRESQL || syntax == Syntax.MYSQL) && sql.indexOf('\\') >= 0) {
            List<String> escaped = Lexer.tokens(sql, syntax, true);
            reader.readAll(couldRun(escaped, plain));
            reader.readAll(couldRun(plain, escaped));
        } else {
            reader.readAll(plain);
        }
        return reader.traits;
    }

    /** Leaves out a statement whose string never ends by this reading alone, since the database would refuse it. */
    private static List<String> couldRun(List<String> reading, List<String> other) {
        return reading.contains(Lexer.UNCLOSED) && !other.contains(Lexer.UNCLOSED)
                ? reading.subList(0, reading.lastIndexOf(";") + 1)
                : reading;
    }

    private void readAll(List<String> tokens) {
        List<List<String>> statements = new ArrayList<>();
        for (int start = 0, end = 0; end <= tokens.size(); end++) {
            if (end == tokens.size() || tokens.get(end).equals(";")) {
                if (end > start) {
                    statements.add(tokens.subList(start, end));
                }
                start = end + 1;
            }
        }
        statements.forEach(statement -> read(statement, statements.size() == 1));
    }

    private void read(List<String> tokens, boolean alone) {
        String first = tokens.get(0);
        if (writes(tokens)) {
            traits.add(Trait.WRITES);
        }
        boolean plain = QUERIES.contains(first) || CHANGES.contains(first);
        boolean knowsHarmless = syntax.knowsHarmlessSql();
        // Nearly all SQL leaves here, before any pattern is tried.
        if (plain && (knowsHarmless ? new Calls(tokens, syntax).areHarmless() : syntax != Syntax.SQL_SERVER)) {
            return;
        }
        String text = " " + String.join(" ", tokens) + " ";
        if (defines(tokens) && !text.contains(" temporary ")) {
            traits.add(Trait.DEFINES);
        }
        if (controlsTransaction(text, alone) && syntax != Syntax.SQL_SERVER) {
            return;
        }
        if (knowsHarmless) {
            if (syntax.harmlessCommand.matcher(text).find() && new Calls(tokens, syntax).areHarmless()) {
                return;
            }
            traits.add(Trait.MAY_CHANGE_SESSION);
        }
        syntax.signs.forEach((trait, sign) -> {
            if (sign.matcher(text).find()) {
                add(trait);
            }
        });
    }

    private void add(Trait trait) {
        traits.add(trait);
        if (OF_THE_SESSION.contains(trait)) {
            traits.add(Trait.MAY_CHANGE_SESSION);
        }
    }

    /** An end counts only by itself, since a later statement of the same text may begin the next transaction. */
    private boolean controlsTransaction(String text, boolean alone) {
        if (BEGIN.matcher(text).find()) {
            traits.add(Trait.BEGINS);
            return true;
        }
        boolean commits = COMMIT.matcher(text).find();
        if (!commits && !ROLLBACK.matcher(text).find()) {
            return SAVEPOINT.matcher(text).find();
        }
        if (alone) {
            traits.add(commits ? Trait.COMMITS : Trait.ROLLS_BACK);
        } else {
            traits.remove(Trait.BEGINS);
        }
        return true;
    }

    private static boolean defines(List<String> tokens) {
        return DEFINITIONS.contains(tokens.get(0)) && tokens.indexOf("session") != 1;
    }

    private boolean writes(List<String> tokens) {
        String first = tokens.get(0);
        if (CHANGES.contains(first) || defines(tokens)) {
            // On SQL Server these signs mark a table that only the session has.
            List<String> start = tokens.subList(0, Math.min(tokens.size(), 4));
            return syntax != Syntax.SQL_SERVER || !(start.contains("#") || start.contains("@"));
        }
        // A change in a query follows a parenthesis. One that is followed by a sign is a function or a column.
        for (int at = 1; at + 1 < tokens.size() && QUERIES.contains(first); at++) {
            String before = tokens.get(at - 1);
            if ((before.equals("(") || before.equals(")"))
                    && CHANGES.contains(tokens.get(at))
                    && Lexer.isName(tokens.get(at + 1))) {
                return true;
            }
        }
        return false;
    }
}
