package io.bucketpool.console.words;

import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.BucketSnapshot;
import io.bucketpool.CallersSnapshot;
import io.bucketpool.PoolSnapshot;
import io.bucketpool.SessionResets;
import io.bucketpool.SharedLimitSnapshot;
import io.bucketpool.SlotSnapshot;
import io.bucketpool.console.remote.Reading;
import io.bucketpool.internal.diagnosis.Obstacle;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class DiagnosisTest {
    @Test
    void aFleetThatHoldsWaitersBackIsNamedThoughConnectionsAreKeptForQuickCallers() {
        assertThat(diagnose(5)).startsWith("Held back by sharedLimit, with 5 waiting: this member has 2");
    }

    @Test
    void aPoolThatLendsIsAtRiskOnceOverHalfOfItIsStuck() {
        assertThat(holding(108_000, 5_000, 4_999))
                .isEqualTo(new Diagnosis(Obstacle.Condition.LENDING, "Lending.", false));
        assertThat(holding(5_000, 108_000, 5_000))
                .isEqualTo(new Diagnosis(
                        Obstacle.Condition.LENDING,
                        "At risk: 3 of 4 connections have been held for 5 s or more. The oldest borrow is 1.1, held by main for 1 min 48 s.",
                        true));
    }

    @Test
    void aNodesFileThatIsNotObeyedIsTroubleThoughThePoolLends() {
        assertThat(diagnose(0, List.of(), SharedLimitSnapshot.NONE, 4, "the file is empty"))
                .returns(Obstacle.Condition.LENDING, Diagnosis::condition)
                .returns(true, Diagnosis::troubled);
    }

    @Test
    void aMemberWithIdleConnectionsAndNoWaiterIsLending() {
        assertThat(diagnose(0)).isEqualTo("Lending.");
    }

    private static Diagnosis holding(long... millis) {
        List<SlotSnapshot> slots = LongStream.of(millis)
                .mapToObj(held -> new SlotSnapshot(
                        SlotSnapshot.State.IN_USE,
                        1,
                        "",
                        held,
                        1,
                        false,
                        "main",
                        held,
                        "",
                        SlotSnapshot.Activity.IDLE,
                        held,
                        "",
                        "1.1",
                        ""))
                .toList();
        BucketSnapshot bucket = new BucketSnapshot(
                0, BucketSnapshot.State.ACTIVE, 0, 4, slots.size(), 0, false, false, 0, 0, "", slots, "");
        return diagnose(0, List.of(bucket), SharedLimitSnapshot.NONE, 4, "");
    }

    private static String diagnose(int waiting) {
        return diagnose(waiting, List.of(), new SharedLimitSnapshot("fleet", 4, 1, 2, 4, 2, true, ""), 2, "")
                .text();
    }

    private static Diagnosis diagnose(
            int waiting, List<BucketSnapshot> buckets, SharedLimitSnapshot shared, int lendable, String nodesProblem) {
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
                buckets,
                List.of(),
                nodesProblem,
                shared,
                false,
                lendable,
                "",
                callers);
        return Diagnosis.of(
                new Reading(pool, List.of(), "", Map.of(), List.of(), "", List.of(), SessionResets.NONE, false, false));
    }
}
