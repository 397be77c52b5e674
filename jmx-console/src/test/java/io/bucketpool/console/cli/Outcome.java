package io.bucketpool.console.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Map;
import org.assertj.core.api.AbstractStringAssert;

/** What a command printed and returned. */
record Outcome(int exitCode, String out, String err) {

    static Outcome of(Map<String, String> environment, String... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int exitCode = Main.run(environment, new PrintWriter(out), new PrintWriter(err), arguments);
        return new Outcome(exitCode, out.toString(), err.toString());
    }

    AbstractStringAssert<?> succeeds() {
        assertThat(err).isEmpty();
        assertThat(exitCode).isZero();
        return assertThat(out).doesNotContain("MARKER");
    }

    /** Checks that it fits a terminal, but for commands and names to copy, and gives its words with the lines of each paragraph joined. */
    AbstractStringAssert<?> reads() {
        succeeds();
        assertThat(out.lines().filter(line -> !line.matches("    console .*| +[\\w.]+")))
                .allSatisfy(line -> assertThat(line).hasSizeLessThanOrEqualTo(80));
        return assertThat(out.replaceAll("\\R +", " "));
    }

    /** A failure is always one line, with no secret in it. */
    AbstractStringAssert<?> failsWith(int code) {
        assertThat(exitCode).as(out + err).isEqualTo(code);
        return assertThat(err).hasLineCount(1).doesNotContain("MARKER");
    }
}
