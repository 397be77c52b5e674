package io.bucketpool.jdbc.internal.sql;

import java.util.List;

/** Reads a text of SQL, which may hold several statements. */
final class TextReader {
    private TextReader() {}

    static Traits read(String sql, Syntax syntax) {
        List<String> plain = Lexer.tokens(sql, syntax, false);
        if ((syntax != Syntax.POSTGRESQL && syntax != Syntax.MYSQL) || sql.indexOf('\\') < 0) {
            return readEach(plain, syntax);
        }
        // On these two, a setting decides whether a backslash escapes a quote. Whatever either reading finds counts.
        List<String> escaped = Lexer.tokens(sql, syntax, true);
        return new Traits(readEach(couldRun(escaped, plain), syntax).bits()
                | readEach(couldRun(plain, escaped), syntax).bits());
    }

    /** Leaves out a statement whose string never ends by this reading alone, since the database would refuse it. */
    private static List<String> couldRun(List<String> reading, List<String> other) {
        return reading.contains(Lexer.UNCLOSED) && !other.contains(Lexer.UNCLOSED)
                ? reading.subList(0, reading.lastIndexOf(";") + 1)
                : reading;
    }

    private static Traits readEach(List<String> tokens, Syntax syntax) {
        Traits all = null;
        boolean inBlock = false;
        int start = 0;
        for (int end = 0; end <= tokens.size(); end++) {
            if (end < tokens.size() && !tokens.get(end).equals(";")) {
                continue;
            }
            if (end > start) {
                List<String> statement = tokens.subList(start, end);
                Traits one = new StatementReader(statement, syntax).read(inBlock);
                inBlock |= end < tokens.size() && !one.has(Trait.BEGINS) && statement.contains("begin");
                all = all == null ? one : all.then(one);
            }
            start = end + 1;
        }
        if (all == null) {
            return Traits.NOTHING;
        }
        return StatementReader.isOneQueryOrChange(tokens, syntax) ? all : all.with(Trait.MAY_BEGIN);
    }
}
