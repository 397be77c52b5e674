package io.bucketpool.bench;

import java.util.Collection;
import java.util.function.Predicate;

/** The figures of some requests, to be read once their {@link Traffic} has finished. */
record Requests(Collection<Request> all) {
    Requests dueBetween(double from, double until) {
        return only(request -> request.due >= from && request.due < until);
    }

    Requests endedBetween(double from, double until) {
        return only(request -> request.ended() >= from && request.ended() < until);
    }

    Requests with(Request.Outcome outcome) {
        return only(request -> request.outcome() == outcome);
    }

    Requests servedWithinASecond() {
        return with(Request.Outcome.SERVED).only(request -> request.millis() <= 1_000);
    }

    double count() {
        return all.size();
    }

    /** How many failed or never ended. */
    double unserved() {
        return count() - with(Request.Outcome.SERVED).count();
    }

    double servedPerSecond(double from, double until) {
        return with(Request.Outcome.SERVED).endedBetween(from, until).count() / (until - from);
    }

    double millisAt(double percentile) {
        double[] sorted = all.stream().mapToDouble(Request::millis).sorted().toArray();
        return sorted[(int) Math.ceil(sorted.length * percentile / 100) - 1];
    }

    private Requests only(Predicate<Request> test) {
        return new Requests(all.stream().filter(test).toList());
    }
}
