package io.bucketpool.jdbc.internal.session;

import io.bucketpool.internal.events.Events;
import io.bucketpool.jdbc.internal.connect.SessionReset;
import io.bucketpool.jdbc.internal.dialect.Dialect;
import io.bucketpool.jdbc.internal.opening.DriverConnection;
import io.bucketpool.jdbc.internal.session.Session.Owner;
import io.bucketpool.jdbc.internal.sql.Syntax;
import io.bucketpool.jdbc.internal.sql.TraitCache;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** What the sessions of one pool have in common. */
public final class Sessions {
    private final ResetLog log;
    private final Map<Syntax, TraitCache> traitCache = new ConcurrentHashMap<>();
    private final Map<String, Ownership> byNode = new ConcurrentHashMap<>();

    public Sessions(Events events) {
        log = new ResetLog(events);
    }

    public ResetLog log() {
        return log;
    }

    public TraitCache traitCache(Dialect dialect) {
        return traitCache.computeIfAbsent(dialect.syntax, TraitCache::new);
    }

    /** For a new connection. {@code another} opens a second to the same node, to learn what a proxy does with sessions. */
    public Session of(DriverConnection link, String node, SessionReset mode, Callable<DriverConnection> another) {
        return new Session(link, mode, log, () -> owner(link, node, another));
    }

    /** Forgets the other nodes. */
    public void keepOnly(Predicate<String> nodes) {
        byNode.keySet().removeIf(nodes.negate());
    }

    /** MySQL's proxies keep their clients' sessions apart, and are not asked. */
    private Owner owner(DriverConnection link, String node, Callable<DriverConnection> another) {
        return link.dialect().syntax == Syntax.POSTGRESQL
                ? byNode.computeIfAbsent(node, first -> new Ownership()).find(link, another)
                : Owner.POOL;
    }
}
