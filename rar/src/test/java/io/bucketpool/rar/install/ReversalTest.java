package io.bucketpool.rar.install;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.bucketpool.rar.internal.Trials;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** SafeAdoptionIT has the same on the real servers. */
class ReversalTest {
    private static final String OLD = "jdbc:h2:mem:old";
    private static final String MOVED = "jdbc:h2:mem:moved";
    private static final Verdict IN_DOUBT = new Verdict("XA branches in doubt in the database: 1", List.of());
    private static final Verdict REFUSED = new Verdict("wrong password", List.of());

    private final List<String> tried = new ArrayList<>();

    @Test
    void anOriginalThatCannotConnectGoesBackOnlyByForce() throws Exception {
        Reversal reversal = reversal(Map.of(), Map.of(OLD, REFUSED));

        assertThatIOException()
                .isThrownBy(() -> reversal.check(false))
                .withMessageContainingAll("wrong password", "--force");
        reversal.check(true);
        assertThat(tried).containsExactly(OLD, OLD);
    }

    @Test
    void aPoolThatHasMovedGoesBackOnlyByForceThoughTheOldDatabaseAnswers() throws Exception {
        Reversal reversal = reversal(Map.of("url", MOVED), Map.of());

        assertThatIOException().isThrownBy(() -> reversal.check(false)).withMessageContaining("differ in [url]");
        reversal.check(true);
    }

    @Test
    void anOriginalThatWouldGoBackToAnOldPrimaryDoesSoOnlyByForce() throws Exception {
        Reversal reversal = reversal(Map.of(), Map.of(OLD, new Verdict("", List.of(Trials.LEFT_FIRST_NODE))));

        assertThatIOException().isThrownBy(() -> reversal.check(false)).withMessageContaining("true primary");
        reversal.check(true);
    }

    @Test
    void noForcePassesABranchInDoubtInTheDatabaseThatThePoolUses() {
        Reversal reversal = reversal(Map.of("url", MOVED, "xaDataSourceClass", "x.Y"), Map.of(MOVED, IN_DOUBT));

        assertThatIOException().isThrownBy(() -> reversal.check(true)).withMessageContaining("in doubt");
    }

    @Test
    void aVerdictHasTheChangesOfTheRunningPoolWithOrWithoutAFailure() {
        String start = "RAR1: Preflight of t failed: changed while running <a=1, b=2> ";

        assertThat(Verdict.failed("t", start + " Please check the log"))
                .isEqualTo(new Verdict("", List.of("a=1", "b=2")));
        assertThat(Verdict.failed("t", start + "it cannot\nmore"))
                .isEqualTo(new Verdict("it cannot", List.of("a=1", "b=2")));
        assertThat(Verdict.failed("other", start).passed()).isFalse();
    }

    private Reversal reversal(Map<String, String> changes, Map<String, Verdict> byUrl) {
        Takeover original = new Takeover("Shop", "jdbc/shop");
        original.connect("", OLD, Map.of());
        Map<String, String> settings = new TreeMap<>(original.settings());
        settings.putAll(changes);
        Trial trial = (pool, beside) -> {
            String url = pool.settings().getOrDefault("url", "");
            tried.add(url);
            return byUrl.getOrDefault(url, Verdict.PASSED);
        };
        return new Reversal(trial, PoolFile.of("Shop", "jdbc/shop", settings), original, List.of());
    }
}
