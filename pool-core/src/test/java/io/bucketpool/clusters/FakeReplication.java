package io.bucketpool.clusters;

import io.bucketpool.internal.spi.History;
import io.bucketpool.internal.spi.NodeReport;
import io.bucketpool.internal.spi.NodeReport.Source;
import io.bucketpool.testing.simulation.FakeCluster.Server;
import io.bucketpool.testing.simulation.FakeScheduler;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Gives a simulated server a log of writes, and has it report as its kind of database does to a user with no grants. */
final class FakeReplication {
    final Server server;
    final String name;
    private final Kind kind;
    private final FakeScheduler time;

    /** The writer of each write. */
    private List<String> log = new ArrayList<>();

    /** Null if it is set to replicate from nowhere. */
    private FakeReplication source;

    /** How much of the log came with the copy that it was last built from. */
    private int copied;

    private boolean applying;
    private boolean paused;
    private boolean readOnly;
    private long startedAt;
    private long resets;
    private long timeline = 1;

    /** The highest timeline that it knows of. */
    private long newest = 1;

    String system = "one";

    /** A stock replica takes writes. */
    enum Kind {
        POSTGRESQL,
        MARIADB,
        MARIADB_STOCK,
        MYSQL,
        MYSQL_STOCK,
        NO_GTIDS,
        NO_GTIDS_STOCK;

        boolean isStock() {
            return name().endsWith("STOCK");
        }
    }

    FakeReplication(Server server, String name, Kind kind, FakeScheduler time) {
        this.server = server;
        this.name = name;
        this.kind = kind;
        this.time = time;
        server.says = this::report;
    }

    /** Whether the write was stored. */
    boolean write() {
        if (!readOnly) {
            log.add(name);
        }
        return !readOnly;
    }

    /** Starts again from a copy of another, and replicates from that. */
    void rejoin(FakeReplication primary) {
        log = new ArrayList<>(primary.log);
        copied = log.size();
        timeline = primary.timeline;
        follow(primary);
        if (kind == Kind.POSTGRESQL) {
            restart();
        }
    }

    void follow(FakeReplication primary) {
        source = primary;
        applying = true;
        readOnly = !kind.isStock();
    }

    /** Its applier runs, and gets nothing. */
    void pause(boolean on) {
        catchUp();
        paused = on;
    }

    void stopReplicating() {
        catchUp();
        applying = false;
    }

    void resumeReplicating() {
        applying = true;
    }

    void reset() {
        stopReplicating();
        source = null;
        resets++;
    }

    void promote() {
        reset();
        readOnly = false;
        if (kind == Kind.POSTGRESQL) {
            timeline = ++newest;
            write();
        }
    }

    void fence(boolean on) {
        readOnly = on;
    }

    /** A server that replicates from nowhere comes back writable. */
    void restart() {
        server.crash();
        server.down = false;
        startedAt += 10 + time.millis();
        resets = 0;
        applying = source != null;
        readOnly = applying && !kind.isStock();
    }

    /** Comes back with only its first write, on the first timeline. */
    void restoreFromBackup() {
        log = new ArrayList<>(log.subList(0, 1));
        timeline = 1;
        restart();
    }

    /** Whether it has a write that the other lacks. */
    boolean hasDivergedFrom(FakeReplication other) {
        return log.size() > other.log.size()
                || !other.log.subList(0, log.size()).equals(log);
    }

    /** PostgreSQL goes on giving its old timeline. */
    void catchUp() {
        if (applying && !paused && !server.down && !source.server.down && !hasDivergedFrom(source)) {
            log.addAll(source.log.subList(log.size(), source.log.size()));
            newest = Math.max(newest, source.timeline);
        }
    }

    private NodeReport report() {
        catchUp();
        Source state = !applying ? Source.UNKNOWN : source.server.down ? Source.LOST : Source.CONNECTED;
        if (kind == Kind.POSTGRESQL) {
            Map<String, Long> position = Map.of("wal", (long) log.size());
            History history = new History(system, timeline, position, position, Map.of(), "", false, "" + timeline);
            return NodeReport.of(name + startedAt, applying ? state : Source.NONE, readOnly, history);
        }
        state = applying && kind.name().startsWith("MYSQL") ? Source.APPLYING : state;
        return new NodeReport(name, startedAt, "", false, state, readOnly, !readOnly, resets, gtids(), -1, "MONITOR");
    }

    private History gtids() {
        if (kind.name().startsWith("NO_GTIDS")) {
            return History.UNTOLD;
        }
        boolean ordered = kind.name().startsWith("MARIADB");
        Map<String, Long> writes = new HashMap<>();
        for (int index = 0; index < log.size(); index++) {
            writes.put(log.get(index), ordered ? index + 1 : writes.getOrDefault(log.get(index), 0L) + 1);
        }
        if (ordered) {
            // MariaDB keeps no log of what it has copied, and knows only the last of that.
            String lastCopied =
                    log.stream().filter(writer -> !writer.equals(name)).reduce("", (earlier, later) -> later);
            writes.entrySet()
                    .removeIf(last -> last.getKey().equals(name)
                            ? last.getValue() <= copied
                            : !last.getKey().equals(lastCopied));
        }
        if (applying) {
            writes.remove(name);
        }
        Map<String, Long> position = ordered ? Map.of("domain", (long) log.size()) : writes;
        boolean ownsLatest = writes.containsKey(name) && (!ordered || writes.get(name) == log.size());
        return new History("", 0, position, position, writes, name, ownsLatest, writes.toString());
    }
}
