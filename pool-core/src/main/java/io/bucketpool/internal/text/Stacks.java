package io.bucketpool.internal.text;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Stack traces as operators are shown them. */
public final class Stacks {
    private static final int FRAMES_SHOWN = 64;

    private Stacks() {}

    /** Where a lease was taken, or an empty string if borrows are not traced. */
    public static String borrowedAt(@Nullable Throwable trace) {
        return trace == null ? "" : frames(trace.getStackTrace());
    }

    /** One frame to a line, from the first that is not the pool's own lending. */
    public static String frames(StackTraceElement[] stack) {
        return Arrays.stream(stack)
                .dropWhile(frame -> frame.getClassName().startsWith("io.bucketpool.internal.lending.")
                        || frame.getClassName().equals("io.bucketpool.BucketPool"))
                .limit(FRAMES_SHOWN)
                .map(frame -> "at " + frame)
                .collect(joining("\n"));
    }
}
