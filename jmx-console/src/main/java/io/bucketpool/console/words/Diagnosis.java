package io.bucketpool.console.words;

import static java.util.stream.Collectors.joining;

import io.bucketpool.PoolSnapshot;
import io.bucketpool.console.remote.Reading;
import io.bucketpool.internal.diagnosis.Obstacle;
import io.bucketpool.internal.text.SafeText;

/** A pool's {@link Obstacle}, and whatever else is wrong with it. */
public record Diagnosis(Obstacle.Condition condition, String text) {

    public static Diagnosis of(Reading reading) {
        Obstacle lending = Obstacle.of(reading.snapshot());
        String problem = reading.snapshot().shared().problem();
        String sessions = reading.sessionResets().problem();
        String returns = reading.returnFailure().isEmpty()
                ? ""
                : " Returns keep closing their connections: " + reading.returnFailure();
        return new Diagnosis(
                lending.condition(),
                lending.text()
                        + nodesOut(reading.snapshot())
                        + (problem.isEmpty() ? "" : " sharedLimit: " + problem + ".")
                        + returns
                        + (sessions.isEmpty() ? "" : " " + SafeText.message(sessions)));
    }

    private static String nodesOut(PoolSnapshot pool) {
        return NodeNotes.inBrief(pool).stream()
                .map(note -> " " + SafeText.message(note))
                .collect(joining());
    }
}
