package io.bucketpool.internal.admission;

import io.bucketpool.internal.callers.CallSite;
import io.bucketpool.internal.callers.Caller;
import io.bucketpool.internal.slot.Slot;
import io.bucketpool.internal.slot.SlotWord;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One borrow that {@link Admission} knows of. It waits, is admitted, and then holds a slot until that is returned. */
public final class Ticket {
    final long since;

    /** When half of its timeout has gone. */
    final long halfway;

    /** When nine tenths have. */
    final long lastChance;

    final long threadId;

    /** Breaks ties in the order of arrival. 0 until it has joined. */
    long order;

    /** How many borrows it stands for in its caller's rate. */
    double weight;

    /** Taking a trace is cheap, and reading it is not, so it is read only when it matters. */
    @Nullable
    Throwable trace;

    @Nullable
    CallSite site;

    /** Unlike its site, this tells one line of a method from another. */
    int stackHash;

    /** The table's, or else the one that stands for all whose code is not known. */
    Caller caller;

    /** The other borrows of its thread that the thread is using. */
    List<Ticket> using = List.of();

    /** Those that nobody has used yet. They may be meant for other threads. */
    List<Ticket> unused = List.of();

    /** Whether its thread has others, unused for so long that they may have leaked. */
    boolean hasStale;

    /** How many borrows have been nested in it, and when the last was. */
    int inner;

    long innerAt;

    /** Whether it is one of many that are nested in the same borrow. */
    boolean loops;

    /** What to log once the monitor is free, or empty. */
    String news = "";

    /** 1, and one more for each connection that it is nested in. */
    int depth = 1;

    volatile @Nullable Thread thread;
    volatile boolean admitted;
    volatile String refusal = "";
    volatile @Nullable Slot<?> slot;

    /** The slot that is being checked for it. */
    public volatile @Nullable Slot<?> checking;

    long lease;
    long lentAt;

    Ticket(long since, long deadline, long threadId, Caller untraced) {
        this.since = since;
        this.halfway = since + (deadline - since) / 2;
        this.lastChance = deadline - (deadline - since) / 10;
        this.threadId = threadId;
        this.caller = untraced;
    }

    public long since() {
        return since;
    }

    public boolean isAdmitted() {
        return admitted;
    }

    /** For its own thread. */
    public boolean isNested() {
        return depth > 1;
    }

    /** Why it was turned away, as a clause. Empty if it was not. */
    public String refusal() {
        return refusal;
    }

    /** For a borrower that has won this slot and is about to stamp it. It allocates nothing. */
    public void hold(Slot<?> won, long now) {
        lease = SlotWord.leaseNumber(won.word());
        lentAt = now;
        won.ticketedLease = lease;
        thread = null;
        slot = won;
    }

    boolean holdsOthers() {
        return !using.isEmpty() || !unused.isEmpty();
    }

    /** The borrows that it is nested in. */
    Stream<Ticket> outer() {
        return Stream.concat(using.stream(), unused.stream()).limit(depth - 1L);
    }

    /** It allocates nothing. */
    void forgetOthers() {
        using = List.of();
        unused = List.of();
    }

    boolean isReturned() {
        Slot<?> held = slot;
        long word = held == null ? 0 : held.word();
        return held != null && !(SlotWord.isBusy(word) && SlotWord.leaseNumber(word) == lease);
    }

    /** A connection in a reclaimed bucket does not count toward {@code maxPoolSize}. */
    boolean takesRoom() {
        Slot<?> held = slot != null ? slot : checking;
        return held == null || !SlotWord.isReclaimed(held.word());
    }

    void readTrace() {
        if (trace != null) {
            StackTraceElement[] stack = trace.getStackTrace();
            stackHash = Arrays.hashCode(stack);
            site = new CallSite(stack);
            trace = null;
        }
    }
}
