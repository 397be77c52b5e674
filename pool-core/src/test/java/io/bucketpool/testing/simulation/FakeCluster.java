package io.bucketpool.testing.simulation;

import io.bucketpool.NodeSnapshot.Role;
import io.bucketpool.internal.settings.Cluster;
import io.bucketpool.internal.settings.NodesFile;
import io.bucketpool.internal.spi.Control;
import io.bucketpool.internal.spi.History;
import io.bucketpool.internal.spi.Locks;
import io.bucketpool.internal.spi.NodeReport;
import io.bucketpool.internal.spi.NodeReport.Source;
import io.bucketpool.internal.spi.PoolView;
import io.bucketpool.testing.simulation.FakeConnector.Link;
import java.io.IOException;
import java.net.NoRouteToHostException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Database servers named a, b, c and so on, in simulated time. The first is the primary. */
public final class FakeCluster implements LinkConnector {
    private final FakeScheduler time;
    private Cluster cluster;
    private final Map<Link, Server> homes = new HashMap<>();
    public final List<Server> servers;

    /** Where each node's name leads new connections. */
    public final List<Server> routes;

    public PoolView pool;

    /** The latest control connection of this connector's pool. */
    public Session control;

    public boolean refusesControl;
    public boolean isXa;
    private boolean killed;

    /** One node. */
    public static final class Server {
        public final FakeConnector lending;
        public final List<Session> controls = new ArrayList<>();
        public final List<Long> controlAttempts = new ArrayList<>();
        public final Map<Integer, Session> locks = new HashMap<>();
        public int sessionsBegun;
        public int lockQueries;
        public int censuses;
        public Role role = Role.REPLICA;
        public final String id = UUID.randomUUID().toString();

        /** Takes the place of {@link #role}, for a server that has more to tell. */
        public Supplier<NodeReport> says;

        public boolean down;
        public boolean silent;
        public boolean refusesLogins;
        public boolean poweredOff;
        public long answerMillis = 1;

        /** How long a login waits for its first byte. */
        public long loginMillis;

        /** A proxy answers knocks, and keeps logins and questions waiting. */
        public boolean full;

        public int loggingIn;
        public int mostSessions;

        public Server(FakeScheduler time) {
            lending = new FakeConnector(time);
        }

        public void crash() {
            down = true;
            lending.links.forEach(link -> link.dead = true);
            List.copyOf(controls).forEach(Session::end);
        }

        public void fallSilent() {
            silent = true;
            lending.links.forEach(link -> link.silent = true);
            controls.forEach(session -> session.isDead = true);
        }

        public NodeReport report() {
            Source source = role == Role.REPLICA ? Source.CONNECTED : Source.NONE;
            return says != null ? says.get() : NodeReport.of(id, source, role != Role.PRIMARY, History.UNTOLD);
        }

        public int sessions() {
            return lending.open() + controls.size() + loggingIn;
        }
    }

    /** A control connection. */
    public final class Session implements Control, Locks {
        private final Server server;
        private final long id;
        public boolean isCut;

        /** It has no answer even after the silence. */
        private boolean isDead;

        public Session(Server server) {
            this.server = server;
            this.id = ++server.sessionsBegun;
            server.controls.add(this);
            control = this;
        }

        @Override
        public NodeReport report() throws IOException {
            call();
            return server.report();
        }

        @Override
        public Locks locks() {
            return this;
        }

        @Override
        public long session() {
            return id;
        }

        @Override
        public long[] holders(int count) throws IOException {
            query();
            server.censuses++;
            long[] holders = new long[count];
            server.locks.forEach((number, holder) -> {
                if (number < count) {
                    holders[number] = holder.id;
                }
            });
            return holders;
        }

        @Override
        public List<Integer> heldByOthers(List<Integer> numbers) throws IOException {
            query();
            return numbers.stream()
                    .filter(number -> server.locks.getOrDefault(number, this) != this)
                    .toList();
        }

        @Override
        public void supersede() {}

        @Override
        public void giveWay() throws IOException {
            query();
        }

        @Override
        public List<Integer> take(List<Integer> numbers) throws IOException {
            query();
            return numbers.stream()
                    .filter(number -> server.locks.putIfAbsent(number, this) == null)
                    .toList();
        }

        @Override
        public void release(List<Integer> numbers) throws IOException {
            query();
            numbers.forEach(number -> server.locks.remove(number, this));
        }

        private void query() throws IOException {
            call();
            server.lockQueries++;
        }

        private void call() throws IOException {
            time.sleep(server.answerMillis);
            if (isDead || server.silent || server.full) {
                boolean lost = isDead || server.silent;
                waitWhile(() -> (lost || server.full) && !isCut, PATIENCE);
                if (isDead || server.full || isCut) {
                    throw new IOException("timed out");
                }
            }
            failIfUnreachable(server);
            if (!server.controls.contains(this)) {
                throw new IOException("connection lost");
            }
        }

        @Override
        public boolean knock(Duration patience) {
            boolean unheard = server.silent || server.poweredOff || server.loginMillis > patience.toMillis();
            time.sleep(unheard ? patience.toMillis() : 1);
            return !unheard;
        }

        @Override
        public void cut() {
            isCut = true;
        }

        @Override
        public void close() {
            cut();
            end();
        }

        public void end() {
            server.controls.remove(this);
            server.locks.values().removeIf(this::equals);
        }
    }

    public FakeCluster(FakeScheduler time, int count, Cluster.Wanted role) {
        this(time, Stream.generate(() -> new Server(time)).limit(count).toList(), role);
        servers.get(0).role = Role.PRIMARY;
    }

    /** Another pool's way to some servers. With only one, that pool has no nodes. */
    public FakeCluster(FakeScheduler time, List<Server> servers, Cluster.Wanted role) {
        this(time, servers, role, false);
    }

    public FakeCluster(FakeScheduler time, List<Server> servers, Cluster.Wanted role, boolean readOnly) {
        List<String> names = IntStream.range(0, servers.size())
                .mapToObj(index -> Character.toString('a' + index))
                .toList();
        this.time = time;
        this.cluster = names.size() == 1 ? Cluster.NONE : new Cluster(names, null, role, readOnly);
        this.servers = servers;
        this.routes = new ArrayList<>(servers);
    }

    /** Has the next pool take its nodes from a file. A name leads to the server of its first letter. */
    public void listIn(Path file) {
        cluster = new Cluster(List.of(), new NodesFile(file), cluster.role(), cluster.readOnly()).asListedNow();
    }

    private Server route(String node) {
        return routes.get(node.isEmpty() ? 0 : node.charAt(0) - 'a');
    }

    /** Ends the sessions of this connector's pool, and lets it begin no more, as the end of its process does. */
    public void kill() {
        killed = true;
        homes.forEach((link, server) -> server.lending.abort(link));
        control.end();
    }

    @Override
    public int reservedConnections() {
        return isXa ? 1 : 0;
    }

    @Override
    public boolean hasLocks() {
        return true;
    }

    public String nodeOf(Link link) {
        return Character.toString('a' + servers.indexOf(homes.get(link)));
    }

    @Override
    public Link open(String node, Duration timeout) throws IOException {
        Server server = route(node);
        logIn(server, timeout);
        Link link = server.lending.open(timeout);
        homes.put(link, server);
        return link;
    }

    @Override
    public NodeReport reached(Link link) {
        return homes.get(link).report();
    }

    @Override
    public Control openControl(String node) throws IOException {
        Server server = route(node);
        server.controlAttempts.add(time.millis());
        Duration timeout = Duration.ofNanos(
                Math.max(Control.PATIENCE.toNanos(), pool.settings().connectTimeout()));
        if (server.silent) {
            time.sleep(timeout.toMillis());
            throw new IOException("timed out");
        }
        logIn(server, timeout);
        if (refusesControl) {
            throw new IOException("too many clients");
        }
        return new Session(server);
    }

    private void logIn(Server server, Duration timeout) throws IOException {
        server.loggingIn++;
        server.mostSessions = Math.max(server.mostSessions, server.sessions());
        try {
            long wait = server.loginMillis;
            if (wait > 0) {
                time.sleep(Math.min(wait, timeout.toMillis()));
            }
            waitWhile(() -> server.full, timeout);
            if (server.full || wait > timeout.toMillis()) {
                throw new IOException("timed out");
            }
            reach(server, timeout);
        } finally {
            server.loggingIn--;
        }
        if (killed) {
            throw new IOException("the process is gone");
        }
        if (server.refusesLogins) {
            throw new IOException("wrong password");
        }
    }

    private void waitWhile(BooleanSupplier condition, Duration limit) {
        for (long end = time.millis() + limit.toMillis(); condition.getAsBoolean() && time.millis() < end; ) {
            time.sleep(50);
        }
    }

    private void reach(Server server, Duration timeout) throws IOException {
        time.sleep(server.silent ? timeout.toMillis() : server.answerMillis);
        failIfUnreachable(server);
    }

    private static void failIfUnreachable(Server server) throws IOException {
        if (server.poweredOff) {
            throw new IOException(new NoRouteToHostException());
        }
        if (server.silent || server.down) {
            throw new IOException(server.silent ? "timed out" : "connection refused");
        }
    }

    @Override
    public boolean isAlive(Link link, Duration timeout) {
        return homes.get(link).lending.isAlive(link, timeout);
    }

    @Override
    public void close(Link link) {
        homes.get(link).lending.close(link);
    }

    @Override
    public void abort(Link link) {
        homes.get(link).lending.abort(link);
    }

    @Override
    public void serve(PoolView served) {
        pool = served;
    }

    @Override
    public Cluster cluster() {
        return cluster;
    }

    @Override
    public boolean isRefusal(Throwable failure) {
        return "wrong password".equals(failure.getMessage());
    }
}
