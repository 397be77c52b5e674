package io.bucketpool.it.stage;

import io.bucketpool.testing.Postgres;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/** What tests do to a server with its own tools, and not with our scripts. */
public interface Administrator {

    /** What a deployment descriptor calls the pool that was installed as {@code jdbc/NAME}. */
    String lookupName(String poolName);

    /** Adds a pool as {@code jdbc/ENTRY} without the script, and so without its checks. It may fail to start. */
    void defineByHand(String entry, Map<String, String> settings);

    void removeByHand(String entry);

    /**
     * Adds two pools of the server's own kind, with up to 32 connections: {@code jdbc/ownLocal} and {@code jdbc/ownXa}.
     */
    void addOwnPools(Path driver, Postgres postgres, String database);

    /** Puts a password in the server's own store, and returns the expression that stands for it. */
    String storeSecret(String alias, String password) throws IOException;

    /** How many transactions the server's log still has. */
    long loggedTransactions() throws Exception;
}
