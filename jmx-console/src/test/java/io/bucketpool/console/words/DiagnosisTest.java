package io.bucketpool.console.words;

import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.CallersSnapshot;
import io.bucketpool.PoolSnapshot;
import io.bucketpool.SessionResets;
import io.bucketpool.SharedLimitSnapshot;
import io.bucketpool.console.remote.Reading;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DiagnosisTest {
    @Test
    void aFleetThatHoldsWaitersBackIsNamedThoughConnectionsAreKeptForQuickCallers() {
        assertThat(diagnose(5)).startsWith("Held back by sharedLimit, with 5 waiting: this member has 2");
    }

    @Test
    void aMemberWithIdleConnectionsAndNoWaiterIsLending() {
        assertThat(diagnose(0)).isEqualTo("Lending.");
    }

    private static String diagnose(int waiting) {
        SharedLimitSnapshot shared = new SharedLimitSnapshot("fleet", 4, 1, 2, 4, 2, true, "");
        CallersSnapshot callers = new CallersSnapshot(List.of(), List.of(), 2, 0, "");
        PoolSnapshot pool = new PoolSnapshot(
                "orders",
                false,
                4,
                "sharedLimit",
                0,
                2,
                2,
                waiting,
                1,
                0,
                "",
                List.of(),
                List.of(),
                shared,
                false,
                2,
                "",
                callers);
        return Diagnosis.of(new Reading(
                        pool, List.of(), "", Map.of(), List.of(), "", List.of(), SessionResets.NONE, false, false))
                .text();
    }
}
