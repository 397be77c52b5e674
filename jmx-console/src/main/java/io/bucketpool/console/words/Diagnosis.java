package io.bucketpool.console.words;

import static java.util.stream.Collectors.joining;

import io.bucketpool.PoolSnapshot;
import io.bucketpool.SlotSnapshot;
import io.bucketpool.console.remote.Reading;
import io.bucketpool.internal.diagnosis.Obstacle;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.internal.text.Times;
import java.util.List;
import java.util.Optional;

/**
 * A pool's {@link Obstacle}, and whatever else is wrong with it.
 *
 * @param troubled whether it needs an operator's attention, as it may while it still lends
 */
public record Diagnosis(Obstacle.Condition condition, String text, boolean troubled) {
    /** Far longer than a request should keep a connection. */
    public static final long STUCK_MILLIS = 5_000;

    public static Diagnosis of(Reading reading) {
        Obstacle lending = Obstacle.of(reading.snapshot());
        String problem = reading.snapshot().shared().problem();
        String sessions = reading.sessionResets().problem();
        String returns = reading.returnFailure().isEmpty()
                ? ""
                : " Returns keep closing their connections: " + reading.returnFailure();
        boolean lends = lending.condition() == Obstacle.Condition.LENDING;
        Optional<String> risk = lends ? risk(reading.snapshot()) : Optional.empty();
        return new Diagnosis(
                lending.condition(),
                risk.orElse(lending.text())
                        + nodesOut(reading.snapshot())
                        + (problem.isEmpty() ? "" : " sharedLimit: " + problem + ".")
                        + returns
                        + (sessions.isEmpty() ? "" : " " + SafeText.message(sessions)),
                !lends
                        || risk.isPresent()
                        || !(problem + sessions + returns).isEmpty()
                        || hasNodeTrouble(reading.snapshot()));
    }

    /** A pool that is mostly stuck lends only until the next wave. */
    private static Optional<String> risk(PoolSnapshot pool) {
        List<SlotSnapshot> stuck = Holding.allOf(pool).stream()
                .map(Holding::slot)
                .filter(slot -> slot.heldMillis() >= STUCK_MILLIS)
                .toList();
        return 2 * stuck.size() <= pool.effectiveMaxPoolSize()
                ? Optional.empty()
                : Optional.of("At risk: %s of %s connections have been held for %s or more. %s"
                        .formatted(
                                stuck.size(),
                                pool.effectiveMaxPoolSize(),
                                Times.words(STUCK_MILLIS),
                                Obstacle.oldest(stuck.get(0))));
    }

    private static boolean hasNodeTrouble(PoolSnapshot pool) {
        return !pool.nodesProblem().isEmpty() || pool.nodes().stream().anyMatch(NodeWords::troubled);
    }

    private static String nodesOut(PoolSnapshot pool) {
        return NodeNotes.inBrief(pool).stream()
                .map(note -> " " + SafeText.message(note))
                .collect(joining());
    }
}
