package io.bucketpool.console.remote;

import io.bucketpool.NodeSnapshot;
import io.bucketpool.internal.history.HistoryFormat;
import io.bucketpool.internal.text.BorrowId;
import io.bucketpool.jmx.internal.contract.BucketMXBean;
import io.bucketpool.jmx.internal.contract.MBeanNames;
import io.bucketpool.jmx.internal.contract.NodeMXBean;
import io.bucketpool.jmx.internal.contract.PoolMXBean;
import io.bucketpool.jmx.internal.contract.SealedPassword;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import javax.management.JMX;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;

/**
 * A pool's MBeans. An operation that reports for itself is called on a proxy. The methods here are for those that need a line
 * for the operator, or more than one call. {@link Failure#of} sorts whatever any of them throws.
 */
public final class Pool {
    private final MBeanServerConnection connection;
    private final String name;
    private final PoolMXBean mbean;
    private final PoolReader reader;

    Pool(MBeanServerConnection connection, ObjectName objectName) {
        this.connection = connection;
        this.name = MBeanNames.poolOf(objectName);
        this.mbean = JMX.newMXBeanProxy(connection, objectName, PoolMXBean.class);
        this.reader = new PoolReader(connection, objectName);
    }

    public String name() {
        return name;
    }

    public Reading read() {
        return Failure.sorted(reader::read);
    }

    /** About 100 KB, so read it seldom. */
    public HistoryReading history() {
        ObjectName pool = MBeanNames.pool(name);
        return Failure.sorted(() -> new HistoryReading(
                HistoryFormat.parse((String) connection.getAttribute(pool, PoolMXBean.HISTORY)),
                (String) connection.getAttribute(pool, PoolMXBean.HISTORY_PROBLEM),
                Instant.parse((String) connection.getAttribute(pool, PoolMXBean.CLOCK))
                        .toEpochMilli()));
    }

    public NodeSnapshot readNode(String node) {
        return find(
                read().snapshot().nodes(),
                NodeSnapshot::name,
                node,
                "Pool " + name + " has no node " + node + ". It has ");
    }

    public PoolMXBean mbean() {
        return mbean;
    }

    public BucketMXBean bucket(long id) {
        ObjectName bucket = MBeanNames.bucket(name, id);
        if (!Failure.sorted(() -> connection.isRegistered(bucket))) {
            throw new Failure(Failure.Kind.NOT_FOUND, "Pool " + name + " has no bucket " + id + ".");
        }
        return JMX.newMXBeanProxy(connection, bucket, BucketMXBean.class);
    }

    public NodeMXBean node(String node) {
        return JMX.newMXBeanProxy(
                connection, MBeanNames.node(name, readNode(node).name()), NodeMXBean.class);
    }

    /** Saves, after a change with this report. A failure says that the change is in force all the same. */
    public String saveAfter(String applied) {
        try {
            return applied + " " + Failure.sorted(mbean::save);
        } catch (Failure failure) {
            throw new Failure(failure.kind(), applied + " That is only live. " + failure.getMessage(), failure);
        }
    }

    public String flush() {
        mbean.flush();
        return "Flushed: idle connections are replaced now, and busy ones on return.";
    }

    public String suspend() {
        mbean.suspend();
        return "Suspended: new borrows wait until you resume, or time out.";
    }

    public String resume() {
        mbean.resume();
        return "Resumed.";
    }

    public String drain() {
        mbean.drain();
        return "Suspended and draining: each busy connection closes on return.";
    }

    public String drainNode(String node) {
        node(node).drain();
        return "Draining node " + node + ": new borrows go to the other nodes"
                + (read().snapshot().nodes().stream().anyMatch(other -> other.state() == NodeSnapshot.State.SERVING)
                        ? "."
                        : ", but none can serve now, so they wait.");
    }

    public String resumeNode(String node) {
        node(node).resume();
        return "Resumed node " + node + ": it takes its share once it answers.";
    }

    public String abort(BorrowId id) {
        mbean.abortBorrow(id.toString());
        return "Aborted connection " + id + ".";
    }

    public String cancel(BorrowId id) {
        mbean.cancelBorrow(id.toString());
        return "Cancelled the statement on connection " + id + ".";
    }

    /** Where the thread that runs a connection's statement is now, or why that is not known. */
    public String stack(long connectionId) {
        try {
            String stack = Failure.sorted(() -> mbean.stack(connectionId));
            return stack.isEmpty() ? "The statement has ended." : stack;
        } catch (Failure failure) {
            return "Its stack cannot be read: " + failure.getMessage();
        }
    }

    public String testConnection() {
        String report = mbean.testConnection();
        if (report.startsWith(PoolMXBean.TEST_FAILED)) {
            throw new Failure(Failure.Kind.REFUSED, report);
        }
        return report;
    }

    public String rotateCredentials(String user, String password) {
        return Failure.sorted(() -> {
            mbean.rotateCredentialsSealed(user, seal(password, mbean.passwordKey()));
            return "The pool now connects as " + user
                    + ". Change the server's configuration too, before its next start.";
        });
    }

    public String pinBucket(long id, boolean pinned) {
        bucket(id).setPinned(pinned);
        return (pinned ? "Pinned" : "Unpinned") + " bucket " + id + ".";
    }

    private static String seal(String password, String key) {
        try {
            return SealedPassword.seal(password, key);
        } catch (GeneralSecurityException e) {
            throw new Failure(Failure.Kind.REFUSED, "The password was not sent, since it cannot be encrypted: " + e, e);
        }
    }

    /** The one with this name, or a failure that goes on to list the names there are. */
    static <T> T find(List<T> all, Function<T, String> nameOf, String wanted, String otherwise) {
        List<String> names = all.stream().map(nameOf).toList();
        if (!names.contains(wanted)) {
            throw new Failure(
                    Failure.Kind.NOT_FOUND, otherwise + (names.isEmpty() ? "none" : String.join(", ", names)) + ".");
        }
        return all.get(names.indexOf(wanted));
    }
}
