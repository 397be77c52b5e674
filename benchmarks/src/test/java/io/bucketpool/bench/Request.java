package io.bucketpool.bench;

/** One request of some {@link Traffic}, whose time runs from when it was due. */
final class Request {
    enum Outcome {
        SERVED,
        FAILED,
        UNFINISHED
    }

    final double due;
    private Outcome outcome;
    private double ended;

    Request(double due) {
        this.due = due;
    }

    /** Only the first end counts. */
    synchronized void end(Outcome how, double when) {
        if (outcome == null) {
            outcome = how;
            ended = when;
        }
    }

    synchronized Outcome outcome() {
        return outcome;
    }

    synchronized double ended() {
        return ended;
    }

    /** For ever if it failed, and its time so far if it is unfinished. */
    synchronized double millis() {
        return outcome == Outcome.FAILED ? Double.POSITIVE_INFINITY : (ended - due) * 1e3;
    }
}
