package io.bucketpool.internal.recording;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import io.bucketpool.internal.history.Entry;
import io.bucketpool.internal.history.HistoryFormat;
import io.bucketpool.internal.history.PoolHistory;
import io.bucketpool.internal.tuning.RealPath;
import io.bucketpool.internal.tuning.WholeFile;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The file of one pool's history, for one thread at a time. Records are added to its end, so a process that dies can tear only the
 * last line. From time to time it is replaced as a whole, in one step.
 */
final class HistoryFile {
    /** It is replaced once so many bytes have been added. */
    private static final int MOST_ADDED = 512 << 10;

    private static final String TAKEN = "another pool is using it";

    /** A process loses its lock when it closes any channel to that file, so a second pool must not even try. */
    private static final Map<Path, HistoryFile> CLAIMED = new ConcurrentHashMap<>();

    final Path path;

    private final String pool;
    private @Nullable FileChannel claim;

    /** How much more may be added. Negative until it has been written whole, and after any failure. */
    private long room = -1;

    HistoryFile(Path path, String pool) {
        this.path = path;
        this.pool = pool;
    }

    /** Claims the file, and returns what it has. One that is not this pool's is refused, and stays as it is. */
    PoolHistory open() throws IOException {
        if (claim == null) {
            // No lock file is to be left beside a stranger's file. Until the claim, a pool that is closing may add
            // more.
            read();
            claim();
        }
        return read();
    }

    /** False if the file must be replaced instead, as when it has grown or somebody has deleted it. */
    boolean append(List<Entry> entries) throws IOException {
        byte[] lines = HistoryFormat.lines(entries).getBytes(UTF_8);
        long left = room - lines.length;
        room = -1;
        if (left < 0 || Files.notExists(path) || Files.size(path) == 0) {
            return false;
        }
        Files.write(path, lines, APPEND);
        room = left;
        return true;
    }

    void replace(PoolHistory history) throws IOException {
        room = -1;
        WholeFile.replacePrivately(path, HistoryFormat.write(history).getBytes(UTF_8));
        room = MOST_ADDED;
    }

    void close() throws IOException {
        if (claim != null) {
            claim.close();
        }
        CLAIMED.values().remove(this);
    }

    /** The history itself cannot hold the lock, since it is replaced by another file. */
    private void claim() throws IOException {
        Path target = RealPath.of(path);
        Files.createDirectories(requireNonNull(target.getParent()));
        if (!equals(CLAIMED.computeIfAbsent(target, free -> this))) {
            throw new IOException(TAKEN);
        }
        FileChannel lock = FileChannel.open(target.resolveSibling(target.getFileName() + ".lock"), CREATE, WRITE);
        try {
            if (lock.tryLock() == null) {
                throw new IOException(TAKEN);
            }
            claim = lock;
        } catch (OverlappingFileLockException inThisProcess) {
            throw new IOException(TAKEN, inThisProcess);
        } finally {
            if (claim == null) {
                lock.close();
            }
        }
    }

    private PoolHistory read() throws IOException {
        PoolHistory stored = Files.notExists(path) || (Files.isRegularFile(path) && Files.size(path) == 0)
                ? PoolHistory.empty(pool)
                : HistoryFormat.read(path);
        if (!stored.pool().equals(pool)) {
            throw new IOException("it is the history of a pool of another name");
        }
        return stored;
    }
}
