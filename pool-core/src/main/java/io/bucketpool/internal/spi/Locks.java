package io.bucketpool.internal.spi;

import java.util.List;

/** A fleet's numbered locks in the database, as one session sees them. A lock ends with its session. No call waits for one. */
public interface Locks {
    /** The database's id for this session, which is never 0. */
    long session();

    /** The session that holds each of the locks from 0 up to this count, or 0 if none does. */
    long[] holders(int count) throws Exception;

    /** Those that another session holds. For a few locks, this costs the database far less than {@link #holders}. */
    List<Integer> heldByOthers(List<Integer> numbers) throws Exception;

    /** Takes those that are free, and returns them. This session must hold none of them yet. */
    List<Integer> take(List<Integer> numbers) throws Exception;

    void release(List<Integer> numbers) throws Exception;

    /** Makes this the pool's one session in the fleet, and ends an earlier one that has not given way. Call it once. */
    void supersede() throws Exception;

    /** Lets another session supersede this one without ending it. */
    void giveWay() throws Exception;
}
