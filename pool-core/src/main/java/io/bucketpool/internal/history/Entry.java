package io.bucketpool.internal.history;

/** One record of a history, and one line of its file: a {@link Step}, an {@link Incident}, a {@link Change} or a {@link Setup}. */
public interface Entry {
    /** When it happened or began. Every time in a history is in milliseconds since 1970, by the server's clock. */
    long at();

    default long end() {
        return at();
    }
}
