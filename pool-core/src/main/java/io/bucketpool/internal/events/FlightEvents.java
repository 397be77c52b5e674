package io.bucketpool.internal.events;

import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;

/** The events for Flight Recorder. Only {@link Flight} knows when they may be used. */
final class FlightEvents {
    private FlightEvents() {}

    @Category("Bucketpool")
    abstract static class OfPool extends Event {
        @Label("Pool")
        String pool = "";
    }

    abstract static class Timed extends OfPool {
        @Label("Took")
        @Timespan
        long took;

        final void commit(String poolName, long nanos) {
            pool = poolName;
            took = nanos;
            commit();
        }
    }

    @StackTrace(false)
    abstract static class OfBucket extends OfPool {
        @Label("Message")
        String message = "";

        final void commit(String poolName, String text) {
            pool = poolName;
            message = text;
            commit();
        }
    }

    @Name("io.bucketpool.SlowBorrow")
    @Label("Slow Borrow")
    @Description("A borrow that took 10 ms or more, with the borrower's stack")
    static final class SlowBorrow extends Timed {}

    @Name("io.bucketpool.Timeout")
    @Label("Borrow Timeout")
    @Description("A borrow that timed out, with the borrower's stack")
    static final class BorrowTimeout extends Timed {}

    @Name("io.bucketpool.Connect")
    @Label("Connect")
    @Description("A connect, its time, and whether it succeeded")
    @StackTrace(false)
    static final class Connect extends Timed {
        @Label("Succeeded")
        boolean succeeded;
    }

    @Name("io.bucketpool.BucketAdded")
    @Label("Bucket Added")
    @Description("A bucket that the pool has gained")
    static final class BucketAdded extends OfBucket {}

    @Name("io.bucketpool.BucketReclaimed")
    @Label("Bucket Reclaimed")
    @Description("A bucket that has stopped lending")
    static final class BucketReclaimed extends OfBucket {}
}
