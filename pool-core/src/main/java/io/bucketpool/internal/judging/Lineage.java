package io.bucketpool.internal.judging;

import io.bucketpool.internal.spi.History;
import io.bucketpool.internal.spi.NodeReport;
import io.bucketpool.internal.spi.NodeReport.Source;

/** Tells from their histories alone which of two writable servers came later. */
final class Lineage {
    private Lineage() {}

    /** False both ways if their histories do not show it. */
    static boolean outranks(NodeReport one, NodeReport other) {
        return speaksFor(one, other) && !speaksFor(other, one);
    }

    private static boolean speaksFor(NodeReport report, NodeReport otherReport) {
        History one = report.history();
        History other = otherReport.history();
        if (!one.isTold() || !other.isTold() || !one.mayBeOf(other.system())) {
            return false;
        } else if (one.timeline() > 0) {
            return one.timeline() > other.timeline();
        } else if (one.lacksCopiesOf(other) || other.writes().keySet().stream().noneMatch(one.writes()::containsKey)) {
            return false;
        }
        boolean otherIsACopy = one.ownsLatest() && !other.ownsLatest();
        boolean hasAllAndMore =
                !one.lacksOwnOf(other) && (other.lacksCopiesOf(one) || (one.ownsLatest() && other.lacksOwnOf(one)));
        return otherIsACopy || hasAllAndMore || hasBranchedOff(report, other);
    }

    /** A replica that is stopped, and has had a stray write, has the same history. Only its source tells them apart. */
    private static boolean hasBranchedOff(NodeReport report, History other) {
        History one = report.history();
        return report.source() == Source.NONE
                && one.ownsLatest()
                && one.writesOf(other.writer()) > 0
                && other.writesOf(one.writer()) == 0;
    }
}
