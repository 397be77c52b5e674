package io.bucketpool.bench;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The figures of several subjects, such as pools, measured in turn for some rounds. Each round has a new first. */
final class Rounds<S> {
    static final int COUNT = Integer.getInteger("bench.rounds", 5);

    interface Measurement<S> {
        Map<String, Double> of(S subject) throws Exception;
    }

    /** One round, which is given the subjects in its order. */
    interface Round<S> {
        Map<S, Map<String, Double>> of(List<S> order) throws Exception;
    }

    private final Map<S, List<Map<String, Double>>> figures = new HashMap<>();

    private Rounds() {}

    Rounds(List<S> subjects, Measurement<S> measurement) throws Exception {
        play(subjects, order -> {
            Map<S, Map<String, Double>> round = new HashMap<>();
            for (S subject : order) {
                round.put(subject, measurement.of(subject));
            }
            return round;
        });
    }

    static <S> Rounds<S> together(List<S> subjects, Round<S> round) throws Exception {
        Rounds<S> rounds = new Rounds<>();
        rounds.play(subjects, round);
        return rounds;
    }

    static Rounds<Contender> ofEachPool(Measurement<Contender> measurement) throws Exception {
        return new Rounds<>(List.of(Contender.values()), measurement);
    }

    Samples get(S subject, String figure) {
        return new Samples(
                figures.get(subject).stream().map(round -> round.get(figure)).toList());
    }

    private void play(List<S> subjects, Round<S> round) throws Exception {
        List<S> order = new ArrayList<>(subjects);
        for (int played = 0; played < COUNT; played++) {
            round.of(order)
                    .forEach((subject, found) -> figures.computeIfAbsent(subject, first -> new ArrayList<>())
                            .add(found));
            Collections.rotate(order, 1);
        }
    }
}
