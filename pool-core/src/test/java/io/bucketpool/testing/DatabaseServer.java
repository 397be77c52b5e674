package io.bucketpool.testing;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;

/** A throwaway database server on a free loopback port, run from the installed programs. */
public interface DatabaseServer extends AutoCloseable {
    String HOST = "127.0.0.1";

    int port();

    /** The superuser, who owns every database. */
    String user();

    String password();

    /** The URL of a database as seen through another port, such as a {@link Relay}'s. */
    String url(int port, String database);

    default String url(String database) {
        return url(port(), database);
    }

    /** Creates an empty database and returns its URL. */
    String createDatabase(String database) throws SQLException;

    /** A new connection from the driver, with no pool. */
    default Connection connect(String database) throws SQLException {
        return DriverManager.getConnection(url(database), user(), password());
    }

    /** A new connection to the maintenance database, so that it does not count in {@link #sessions}. */
    Connection admin() throws SQLException;

    /** The server's ids for the clients of a database. */
    List<String> sessionIds(String database) throws SQLException;

    /** How many clients are connected to a database, as the server sees it. */
    default int sessions(String database) throws SQLException {
        return sessionIds(database).size();
    }

    /** Ends a session as an administrator would, unless it has ended already. */
    void kill(String sessionId) throws SQLException;

    /** Starts the server again after {@link #stop}, on the same port and with the same data. */
    void start();

    /** Ends every session and stops the server. */
    void stop();

    /** Ends the server as {@code kill -9} does. */
    void crash();

    /** Freezes the server as {@code kill -STOP} does. Its ports still take connections, and nothing answers. */
    void stall();

    /** Lets a stalled server go on. */
    void wake();

    /** Stops the server and deletes its files. */
    @Override
    void close();
}
