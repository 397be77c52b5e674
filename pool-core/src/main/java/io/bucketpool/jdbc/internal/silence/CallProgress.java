package io.bucketpool.jdbc.internal.silence;

import java.lang.management.ManagementFactory;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a call is still being sent its answer. A session is idle as soon as its result is in the buffers on the way,
 * though a slow link may take minutes to deliver it. A thread on a dead socket uses no processor time at all.
 */
final class CallProgress {
    private final Map<Object, Long> timeAtLastLook = new ConcurrentHashMap<>();

    enum Since {
        MOVED,
        STOOD_STILL,
        /** The JVM does not time this thread, as it does no virtual one. */
        UNKNOWN
    }

    /** The first look at a call has nothing to compare, and takes it to have stood still. */
    Since lastLook(Object call, @Nullable Thread thread) {
        long time = thread == null ? -1 : timeOf(thread);
        if (time < 0) {
            return Since.UNKNOWN;
        }
        Long before = timeAtLastLook.put(call, time);
        return before == null || before == time ? Since.STOOD_STILL : Since.MOVED;
    }

    void forget(Object call) {
        timeAtLastLook.remove(call);
    }

    private static long timeOf(Thread thread) {
        var threads = ManagementFactory.getThreadMXBean();
        return threads.isThreadCpuTimeSupported() ? threads.getThreadCpuTime(thread.getId()) : -1;
    }
}
