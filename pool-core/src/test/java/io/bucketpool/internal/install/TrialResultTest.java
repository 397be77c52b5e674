package io.bucketpool.internal.install;

import static java.util.function.UnaryOperator.identity;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class TrialResultTest {
    @Test
    void aResultIsReadBackFromAmongTheServersOwnWords() throws IOException {
        for (TrialResult result : List.of(
                new TrialResult(0, List.of("a=1", "b=2"), ""),
                new TrialResult(0, List.of("a=1"), "it cannot"),
                TrialResult.of(12, List.of()))) {
            for (String after : List.of("", " Please check the log", "\nmore")) {
                assertThat(TrialResult.read("t", "RAR1: " + result.write("t") + after, identity()))
                        .isEqualTo(result);
            }
        }
    }

    @Test
    void theResultOfAnotherTrialIsAFailure() throws IOException {
        assertThat(TrialResult.read("t", TrialResult.PASSED.write("other"), identity())
                        .passed())
                .isFalse();
    }

    @Test
    void theWordsOfAReasonTellOfNoBranch() throws IOException {
        String answer = TrialResult.failed("no database 'branches in doubt' (inDoubt=1, changed=<>) ")
                .write("t");

        assertThatIOException()
                .isThrownBy(TrialResult.read("t", answer, identity())::requirePassed)
                .withMessageStartingWith("The original is untouched");
    }

    @Test
    void aSecretThatLooksLikeTheCountHidesNoBranch() throws IOException {
        String answer = TrialResult.of(1, List.of()).write("t");

        assertThatIOException()
                .isThrownBy(TrialResult.read("t", answer, text -> text.replace("1", "****"))::requireNoneInDoubt)
                .withMessageContaining("branches in doubt in the database: 1");
    }

    /** They go by these words, and would otherwise remove the pool that is to finish the branch. */
    @Test
    void theScriptsOfEarlierReleasesSeeABranchInDoubtToo() {
        assertThat(TrialResult.of(1, List.of()).write("t")).matches("Preflight of t failed: .*branches in doubt.*");
    }

    @Test
    void anAnswerInAnotherFormatStopsTheScript() {
        String answer = "Preflight of t failed: XA branches in doubt in the database: 1";

        assertThatIOException()
                .isThrownBy(() -> TrialResult.read("t", answer, identity()))
                .withMessageContaining("another release");
    }
}
