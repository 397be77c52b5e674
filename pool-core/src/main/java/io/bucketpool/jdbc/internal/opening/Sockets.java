package io.bucketpool.jdbc.internal.opening;

import io.bucketpool.jdbc.internal.dialect.Protocol;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.net.Socket;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the sockets behind a driver's connection, by the names of the driver's fields. JDBC has no way to them, and a
 * socket factory of the pool's would displace the user's, and be invisible to a driver in another class loader.
 */
final class Sockets {
    private static final int DEEPEST = 8;

    /** The way through p6spy's, OpenTelemetry's and the AWS wrapper. It is walked each time, since the last changes connections. */
    private static final Set<String> WRAPPERS_FIELDS = Set.of("delegate", "pluginService", "currentConnection");

    private final Protocol protocol;
    private final Object root;

    Sockets(Connection connection, Protocol protocol) {
        this.protocol = protocol;
        this.root =
                protocol == Protocol.POSTGRESQL && findFrom(connection).isEmpty() ? unwrapped(connection) : connection;
    }

    /** Never blocks. There are none for an unknown driver, an embedded database, or a module that is not open to us. */
    List<Socket> find() {
        return findFrom(root);
    }

    private List<Socket> findFrom(Object start) {
        List<Socket> found = new ArrayList<>();
        if (protocol != Protocol.UNKNOWN) {
            search(start, DEEPEST, found);
        }
        return found;
    }

    /** Closes a socket without a farewell, which over TLS would wait behind a thread that is stuck in a write. */
    static void cut(Socket socket) {
        try (socket) {
            socket.setSoLinger(true, 0);
        } catch (IOException | RuntimeException closedAlready) {
            // That is all that was wanted.
        }
    }

    private void search(@Nullable Object from, int depth, List<Socket> found) {
        if (from instanceof Socket socket) {
            if (!found.contains(socket)) {
                found.add(socket);
            }
        } else if (from instanceof ArrayList<?> several) {
            for (Object each : several.toArray()) {
                search(each, depth - 1, found);
            }
        } else if (from != null && depth > 0) {
            for (Class<?> type = from.getClass(); type != null; type = type.getSuperclass()) {
                searchFields(from, type, depth, found);
            }
        }
    }

    private void searchFields(Object from, Class<?> type, int depth, List<Socket> found) {
        try {
            for (Field field : type.getDeclaredFields()) {
                boolean onTheWay = protocol.leadsToSocket(field.getName()) || WRAPPERS_FIELDS.contains(field.getName());
                if (onTheWay && !Modifier.isStatic(field.getModifiers()) && field.trySetAccessible()) {
                    search(field.get(from), depth - 1, found);
                }
            }
        } catch (IllegalAccessException | LinkageError | SecurityException hidden) {
            // Then the driver's own abort must do.
        }
    }

    /** The handle of PostgreSQL's XA connection is a dynamic proxy. */
    private static Object unwrapped(Connection connection) {
        try {
            Object inner = connection.unwrap(Connection.class);
            return inner == null ? connection : inner;
        } catch (SQLException wrapsNothing) {
            return connection;
        }
    }
}
