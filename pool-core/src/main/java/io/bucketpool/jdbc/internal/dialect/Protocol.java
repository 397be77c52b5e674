package io.bucketpool.jdbc.internal.dialect;

import io.bucketpool.jdbc.internal.calls.Queries;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the pool knows of a driver's socket, and of how to ask its server about another session. */
public enum Protocol {
    POSTGRESQL(
            "SELECT pg_backend_pid() || ' ' || extract(epoch FROM pg_postmaster_start_time())",
            "queryExecutor",
            "pgStream",
            "connection") {
        /** A request for GSS encryption, which a server or a proxy answers with one letter. */
        @Override
        public byte[] greeting() {
            return ByteBuffer.allocate(8).putInt(8).putInt(80_877_104).array();
        }

        @Override
        public SessionState stateOf(Connection connection, long session, Duration idleFor) throws SQLException {
            String idle = Queries.query(
                    connection,
                    "SELECT COALESCE((state LIKE 'idle%' OR wait_event = 'ClientRead') AND state_change <"
                            + " clock_timestamp() - interval '" + idleFor.toSeconds() + " seconds', false)::int"
                            + " FROM pg_stat_activity WHERE pid = " + session);
            return idle == null ? SessionState.GONE : SessionState.idleIf(idle);
        }
    },

    MARIADB(Protocol.MYSQL_WHERE, "client", "currentClient", "primaryClient", "replicaClient", "socket"),

    MYSQL(Protocol.MYSQL_WHERE, "mc", "session", "protocol", "socketConnection", "mysqlSocket"),

    H2("SELECT SESSION_ID() || ' '", "session", "transferList", "socket") {
        /** Two versions of the protocol that no server speaks, which it says. */
        @Override
        public byte[] greeting() {
            return new byte[8];
        }

        /** Only an administrator is shown other sessions. */
        @Override
        public SessionState stateOf(Connection connection, long session, Duration idleFor) throws SQLException {
            if (!Queries.isH2Administrator(connection)) {
                return SessionState.MAY_BE_WORKING;
            }
            String idle = Queries.query(
                    connection,
                    "SELECT CASE WHEN SLEEP_SINCE < DATEADD(SECOND, -" + idleFor.toSeconds() + ", CURRENT_TIMESTAMP)"
                            + " THEN 1 ELSE 0 END FROM INFORMATION_SCHEMA.SESSIONS WHERE SESSION_ID = " + session);
            return idle == null ? SessionState.GONE : SessionState.idleIf(idle);
        }
    },

    /** Its sockets are never found, so nothing is asked of it. */
    UNKNOWN("");

    /** What a server says of one of its sessions. */
    public enum SessionState {
        MAY_BE_WORKING,
        IDLE,
        GONE;

        static SessionState idleIf(String answer) {
            return answer.equals("1") ? IDLE : MAY_BE_WORKING;
        }
    }

    private static final String MYSQL_WHERE = "SELECT CONCAT_WS(' ', CONNECTION_ID(), @@hostname, @@port, @@server_id)";
    private static final int UNKNOWN_THREAD = 1094;

    /** The classes in which these drivers read their sockets, and nothing else. */
    private static final Set<String> READERS = Set.of(
            "org.postgresql.core.VisibleBufferedInputStream",
            "org.postgresql.gss.GSSInputStream",
            "org.mariadb.jdbc.client.socket.Reader",
            "org.mariadb.jdbc.client.socket.impl.CompressInputStream",
            "org.mariadb.jdbc.client.socket.impl.ReadAheadBufferedStream",
            "org.mariadb.jdbc.client.socket.impl.PacketReader",
            "com.mysql.cj.protocol.ReadAheadInputStream",
            "com.mysql.cj.protocol.a.CompressedInputStream",
            "com.mysql.cj.protocol.FullReadInputStream",
            "org.h2.value.Transfer");

    private final String whereSql;

    @SuppressWarnings("ImmutableEnumChecker") // Set.of makes an immutable one.
    private final Set<String> fields;

    Protocol(String whereSql, String... fields) {
        this.whereSql = whereSql;
        this.fields = Set.of(fields);
    }

    /** Whether a thread is waiting for its database, and not for a stream that the application gave the driver. */
    public static boolean isAwaitingReply(Thread thread) {
        boolean inSocket = false;
        for (StackTraceElement frame : thread.getStackTrace()) {
            String name = frame.getClassName();
            if (!name.matches("(?:java|javax|jdk|sun)\\..*")) {
                return inSocket && READERS.contains(name);
            }
            inSocket |= name.contains("Socket");
        }
        return false;
    }

    /** Whether a field of this name is on the way from the driver's connection to its socket. */
    public boolean leadsToSocket(String field) {
        return fields.contains(field);
    }

    /** What a client must send on a new socket to get any answer. */
    public byte[] greeting() {
        return new byte[0];
    }

    /** Whether a cancel logs in anew, and whether the server blocks a host that keeps connecting without logging in. */
    public boolean isMySqlFamily() {
        return this == MARIADB || this == MYSQL;
    }

    /** The session's id, a space, and then what tells its server from any other. */
    public @Nullable String identify(Connection connection) throws SQLException {
        return Queries.query(connection, whereSql);
    }

    /**
     * Asks about a session of the server that {@code connection} leads to.
     *
     * @param idleFor how long it must have had nothing to do, to count as idle
     */
    public SessionState stateOf(Connection connection, long session, Duration idleFor) throws SQLException {
        String idle = Queries.query(
                connection,
                "SELECT command = 'Sleep' AND time >= " + idleFor.toSeconds()
                        + " FROM information_schema.processlist WHERE id = " + session);
        if (idle != null) {
            return SessionState.idleIf(idle);
        }
        // The list leaves out other users' sessions, and ours while it runs another user's procedure.
        try {
            Queries.query(
                    connection,
                    (Queries.isMariaDb(connection) ? "SHOW EXPLAIN FOR " : "EXPLAIN FOR CONNECTION ") + session);
            return SessionState.MAY_BE_WORKING;
        } catch (SQLException e) {
            return e.getErrorCode() == UNKNOWN_THREAD ? SessionState.GONE : SessionState.MAY_BE_WORKING;
        }
    }
}
