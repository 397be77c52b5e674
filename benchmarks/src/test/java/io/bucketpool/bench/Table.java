package io.bucketpool.bench;

import static io.bucketpool.bench.Contender.AGROAL;
import static io.bucketpool.bench.Contender.BUCKETPOOL;
import static io.bucketpool.bench.Contender.HIKARICP;
import static java.util.stream.Collectors.joining;

import java.io.Serializable;
import java.util.Arrays;

/** Prints a Markdown table, each row as soon as it is known. */
final class Table {
    /** What a ratio or a figure should be. A null bound gives only the direction. */
    record Target(boolean moreIsBetter, Double bound) implements Serializable {
        static final Target MORE = new Target(true, null);
        static final Target LESS = new Target(false, null);

        static Target atLeast(double bound) {
            return new Target(true, bound);
        }

        static Target atMost(double bound) {
            return new Target(false, bound);
        }

        String judge(Samples samples) {
            if (bound == null) {
                return "";
            }
            boolean met = moreIsBetter ? samples.median() >= bound : samples.median() <= bound;
            return (moreIsBetter ? "≥ " : "≤ ") + Samples.format(bound) + (met ? ", met" : ", **missed**");
        }
    }

    Table(String... headings) {
        System.out.println();
        row((Object[]) headings);
        System.out.println("|---".repeat(headings.length) + "|");
    }

    static Table ofPools() {
        return new Table("Work", BUCKETPOOL.title, HIKARICP.title, AGROAL.title, "Ratio", "Target");
    }

    static String threads(int count) {
        return count + (count == 1 ? " thread" : " threads");
    }

    void row(Object... cells) {
        System.out.println(Arrays.stream(cells).map(Object::toString).collect(joining(" | ", "| ", " |")));
    }

    /** A row whose ratio is to the peer with the better median. */
    void compare(String work, Rounds<Contender> rounds, String figure, Target target) {
        boolean hikariHasMore = rounds.get(HIKARICP, figure).median()
                > rounds.get(AGROAL, figure).median();
        compareWith(hikariHasMore == target.moreIsBetter() ? HIKARICP : AGROAL, work, rounds, figure, target);
    }

    void compareWith(Contender peer, String work, Rounds<Contender> rounds, String figure, Target target) {
        Samples ours = rounds.get(BUCKETPOOL, figure);
        Samples ratio = ours.over(rounds.get(peer, figure));
        row(work, ours, rounds.get(HIKARICP, figure), rounds.get(AGROAL, figure), ratio, target.judge(ratio));
    }
}
