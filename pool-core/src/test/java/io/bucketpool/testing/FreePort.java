package io.bucketpool.testing;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Ports for servers that start some time after they are chosen, or that stop and start again. No other test can take
 * one meanwhile: they lie below those that the system hands out, and a JVM locks a byte of a shared file for each.
 */
public final class FreePort {
    private static final int FIRST = 10_000;

    /** The application servers' ports lie above. */
    private static final int COUNT = 6_000;

    private static final FileChannel LOCKS = openLocks();

    private static final int START = ThreadLocalRandom.current().nextInt(COUNT);
    private static int tried;

    private FreePort() {}

    /** It is the caller's until the JVM ends. */
    public static synchronized int take() {
        try {
            while (tried < COUNT) {
                int port = FIRST + (START + tried++) % COUNT;
                if (LOCKS.tryLock(port, 1, false) != null && isFree(port)) {
                    return port;
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        throw new IllegalStateException("All " + COUNT + " ports from " + FIRST + " are taken");
    }

    private static boolean isFree(int port) throws IOException {
        try {
            new ServerSocket(port, 1, InetAddress.getByName(DatabaseServer.HOST)).close();
            return true;
        } catch (BindException taken) {
            return false;
        }
    }

    private static FileChannel openLocks() {
        String name = "bucketpool-ports-" + System.getProperty("user.name");
        try {
            return FileChannel.open(Path.of(System.getProperty("java.io.tmpdir"), name), CREATE, WRITE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
