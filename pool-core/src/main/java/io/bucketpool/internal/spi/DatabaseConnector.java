package io.bucketpool.internal.spi;

import io.bucketpool.Connector;
import io.bucketpool.SessionResets;
import io.bucketpool.SlowQuery;
import io.bucketpool.internal.settings.Cluster;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/**
 * A connector that logs in, and that sees what its borrowers do. The engine asks any other connector nothing of this.
 *
 * @param <C> the kind of connection
 */
public interface DatabaseConnector<C> extends Connector<C> {
    /** The {@link #user} of a connection on which no call has been made. */
    long UNUSED = 0;

    /** The {@link #user} of a connection whose use cannot be seen. */
    long UNSEEN = -1;

    /** Called once, before any other method. */
    void serve(PoolView pool);

    /** With the nodes that the pool starts with, and once it is served, with those that it has. */
    Cluster cluster();

    /** Throws an {@link IllegalArgumentException}, without secrets, if one of these can be no node. It connects nowhere. */
    void checkNodes(List<String> nodes);

    /** Lets go of what it has for the nodes that are no longer among {@link PoolView#nodeNames}. */
    void forgetFormerNodes();

    /** Opens a connection to the node of this name. Without nodes, the name is empty. */
    C open(String node, Duration timeout) throws Exception;

    /** What the server said of itself when this connection was opened. It has no role if it was not asked. Must not block. */
    NodeReport reached(C connection);

    /** Whether the database has {@link Locks}. */
    boolean hasLocks();

    /** The {@code sharedLimitName}. */
    String fleetName();

    Control openControl(String node) throws Exception;

    /** Whether a failure of {@link #open} was the database's refusal of the credentials. Must not block. */
    boolean isRefusal(Throwable failure);

    /** Whether the credentials differ from those of the last connect that failed. It may block. */
    boolean hasNewCredentials() throws Exception;

    /** Says that an operator has asked for a login, so that even a password which was refused is to be sent. */
    void allowLogin(String node);

    /** Says that a pool which is not running has closed all of its connections. */
    void drained();

    /** None if there is no network to go silent. It is asked for once. */
    Optional<Lookout<C>> lookout();

    /** What the borrower of a connection is doing. Must not block. */
    Work work(C connection);

    /** The id of the thread that is using a lent connection. Must not block. */
    long user(C connection);

    /** When the last call on a lent connection ended, or {@link Long#MAX_VALUE} during one. Must not block. */
    long lastCall(C connection);

    /**
     * Cancels the statement that is running, and leaves the connection with its borrower.
     *
     * @param isSameBorrow whether the borrow that was meant is still going on; a later one is never touched
     * @return false if the statement has not ended in time, or if that borrow is over
     */
    boolean cancel(C connection, BooleanSupplier isSameBorrow);

    /** Whether the pool logs in with credentials that an operator gave it, which a restart would lose. It may block for a moment. */
    boolean hasLiveCredentials();

    SessionResets sessionResets();

    /** The worst first. */
    List<SlowQuery> slowQueries();
}
