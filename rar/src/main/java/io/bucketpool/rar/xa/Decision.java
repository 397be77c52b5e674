package io.bucketpool.rar.xa;

import javax.transaction.xa.XAException;
import org.jspecify.annotations.Nullable;

/** The outcome that the server has given one branch, and how far the pool has come with it. Its monitor is held for each attempt. */
final class Decision {

    final BranchId id;
    final Outcome outcome;

    /** Null if the session that prepared the branch is long gone. */
    final @Nullable PreparingSession session;

    /** The node where the outcome may have taken effect, though no node that counts has said so. */
    volatile @Nullable String sentTo;

    /** Whether the server has heard how it ended. */
    volatile boolean told;

    private volatile boolean settled;
    private volatile @Nullable XAException error;

    Decision(BranchId id, Outcome outcome, @Nullable PreparingSession session) {
        this.id = id;
        this.outcome = outcome;
        this.session = session;
    }

    /** @param error what the server is to hear in place of success */
    void settle(@Nullable XAException error) {
        this.error = error;
        settled = true;
    }

    boolean isSettled() {
        return settled;
    }

    @Nullable
    XAException error() {
        return error;
    }

    /** A server asks again only for a branch that a scan lists, and it must hear the end of each commit. */
    boolean isAwaited() {
        return outcome == Outcome.COMMIT && !told;
    }

    boolean beganOn(String node) {
        return session != null && session.node().equals(node);
    }
}
