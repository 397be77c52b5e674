package io.bucketpool.demo;

import java.io.PrintWriter;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;

/** Prints each picture that differs from the last, and explains each phase when the pool is seen to enter it. */
final class Narrator {
    private enum Phase {
        GROWING("With no connection free, the pool adds a whole bucket."),
        FRAGMENTED("A few long queries keep several buckets open, though they would fit in one."),
        DEFRAGMENTING("Each long query trades places with an idle connection lower down, and never notices."),
        SHRINKING("The buckets left unused are reclaimed from the top, and their connections closed.");

        private final String explanation;

        Phase(String explanation) {
            this.explanation = explanation;
        }
    }

    private final PrintWriter out;
    private final Set<Phase> explained = EnumSet.noneOf(Phase.class);
    private Picture last;

    Narrator(PrintWriter out, Picture first) {
        this.out = out;
        this.last = first;
        draw(0, first);
    }

    /** Tells of a change in the traffic, after which each phase is worth explaining again. */
    synchronized void announce(String news) {
        out.println();
        out.println(news);
        explained.clear();
    }

    synchronized void show(long seconds, Picture picture) {
        // An operator's new bucketSize changes the count too, but that is neither growing nor shrinking.
        long added = picture.bucketSize() == last.bucketSize() ? picture.activeBuckets() - last.activeBuckets() : 0;
        explainIf(added > 0, Phase.GROWING);
        explainIf(picture.isFragmented() && picture.moves() == last.moves(), Phase.FRAGMENTED);
        explainIf(picture.moves() > last.moves(), Phase.DEFRAGMENTING);
        explainIf(added < 0, Phase.SHRINKING);
        if (!picture.toString().equals(last.toString())) {
            draw(seconds, picture);
        }
        last = picture;
    }

    private void explainIf(boolean seen, Phase phase) {
        if (seen && explained.add(phase)) {
            out.println(phase + ": " + phase.explanation);
        }
    }

    private void draw(long seconds, Picture picture) {
        out.println(String.format(Locale.ROOT, "%5d s   %s", seconds, picture));
    }
}
