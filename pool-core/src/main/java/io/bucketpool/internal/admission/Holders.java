package io.bucketpool.internal.admission;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.bucketpool.internal.callers.CallSite;
import io.bucketpool.internal.callers.Caller;
import io.bucketpool.internal.callers.CallerTable;
import io.bucketpool.internal.slot.Layout;
import io.bucketpool.internal.slot.NodeRow;
import io.bucketpool.internal.slot.PublishedBucket;
import io.bucketpool.internal.slot.Slot;
import io.bucketpool.internal.slot.SlotWord;
import java.util.ArrayList;
import java.util.List;

/**
 * The borrows that are past admission, and whose they are. The slots' words say which have ended, so no way of ending a
 * borrow has to report here.
 */
final class Holders {
    private static final long OLD = MILLISECONDS.toNanos(500);

    final CallerTable table = new CallerTable();

    /** Stands for every borrow whose code is not known. It is never quick, and nothing is kept from it. */
    final Caller untraced = new Caller(new CallSite());

    /** Those that hold a slot, and those that are admitted and about to. */
    final List<Ticket> tickets = new ArrayList<>();

    /** When a connection was last lent or returned, or a pause of the JVM ended. */
    long movedAt;

    /** The borrows that came through admission and have ended, and the microseconds that they lasted. */
    long holds;

    long heldMicros;

    /** Drops the borrows that have ended, and takes in those that skipped admission. */
    void update(Layout<?> layout, long now) {
        for (int index = tickets.size() - 1; index >= 0; index--) {
            Ticket ticket = tickets.get(index);
            if (ticket.isReturned()) {
                tickets.remove(index);
                ticket.forgetOthers();
                ticket.caller.held(now - ticket.lentAt);
                movedAt = now;
                // One that was taken in is no fair sample, since a long borrow is the likelier to be found.
                if (ticket.order > 0) {
                    holds++;
                    heldMicros += NANOSECONDS.toMicros(now - ticket.lentAt);
                }
            } else if (ticket.slot != null) {
                movedAt = Math.max(movedAt, ticket.lentAt);
            }
        }
        for (NodeRow<?> row : layout.rows) {
            for (PublishedBucket<?> bucket : row.buckets) {
                for (Slot<?> slot : bucket.slots) {
                    adopt(slot, now);
                }
            }
        }
    }

    /** How many count toward the pool's capacity. */
    long inUse() {
        return tickets.stream().filter(Ticket::takesRoom).count();
    }

    /** Reads its trace, if it has one that is still unread. It must not be in a line. */
    void identify(Ticket ticket, long now) {
        ticket.readTrace();
        if (ticket.site != null) {
            ticket.caller = table.find(ticket.site);
            ticket.caller.borrowed(ticket.weight, now);
            ticket.site = null;
        }
    }

    void identifyAll(long now) {
        tickets.forEach(ticket -> identify(ticket, now));
    }

    /** Whether borrows may be nested in this caller's: they have been, or too little is known of it. */
    boolean mayEnclose(Caller caller) {
        return caller.encloses || caller.usualHold() == 0 || caller.equals(untraced);
    }

    /** An unread trace keeps its classes loaded, which a leaked connection would make last for ever. */
    void identifyOld(long now) {
        tickets.stream().filter(ticket -> now - ticket.since > OLD).forEach(ticket -> identify(ticket, now));
    }

    /** A borrower marks its slot before it stamps it, so one that has a ticket is never counted twice. */
    private void adopt(Slot<?> slot, long now) {
        long word = slot.word();
        long lease = SlotWord.leaseNumber(word);
        if (SlotWord.isBusy(word)
                && slot.isStamped(word)
                && slot.ticketedLease != lease
                && slot.adoptedLease != lease) {
            Ticket ticket = new Ticket(now, now, slot.holderId(), untraced);
            ticket.lease = lease;
            ticket.lentAt = slot.lentAt(word, now);
            ticket.slot = slot;
            tickets.add(ticket);
            slot.adoptedLease = lease;
            movedAt = Math.max(movedAt, ticket.lentAt);
        }
    }
}
