package io.bucketpool.console.cli;

import io.bucketpool.console.remote.Failure;
import io.bucketpool.console.remote.HistoryReading;
import io.bucketpool.console.remote.Pool;
import io.bucketpool.internal.history.HistoryFormat;
import io.bucketpool.internal.text.Times;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Tells the history of running pools, or of a file. */
@Command(
        name = "history",
        description = {
            "Tell the last week: its incidents, who changed what, and what size the pool needed.",
            "Times are in this machine's time zone, and in JSON they are milliseconds since 1970."
        })
final class HistoryCommand implements Callable<Integer> {
    @Parameters(paramLabel = "POOL", arity = "0..1", description = "By default, every pool.")
    @Nullable
    String pool;

    @Option(
            names = "--since",
            paramLabel = "TIME",
            description = "Only so far back from now, such as 12h or 2d. The advice still comes from all of it.")
    @Nullable
    String since;

    @Option(
            names = "--file",
            paramLabel = "FILE",
            description = "Read this history file and ask no server, as when the server is down.")
    @Nullable
    Path file;

    @Option(names = "--json", description = "Print it as JSON, with the figures of every step.")
    boolean json;

    private final ChosenServers servers;
    private final Dispatch dispatch;

    HistoryCommand(ChosenServers servers, Dispatch dispatch) {
        this.servers = servers;
        this.dispatch = dispatch;
    }

    /** The manual's {@code console} has an address built in, so a file wins over one. */
    @Override
    public Integer call() throws IOException {
        HistoryReports reports = new HistoryReports(span());
        if (file != null && json) {
            dispatch.printPools(List.of(reports.json(read(file))));
        } else if (file != null) {
            reports.text(read(file)).forEach(dispatch::say);
        } else if (json) {
            dispatch.printJson(pool, Pool::history, reports::json);
        } else {
            dispatch.print(pool, Pool::history, reports::text);
        }
        return 0;
    }

    private long span() {
        if (since == null) {
            return Long.MAX_VALUE;
        }
        long millis = Times.millis(since).orElse(0);
        if (millis <= 0) {
            throw servers.mistake("--since must be a time with a unit, such as 30m, 12h or 2d");
        }
        return millis;
    }

    private HistoryReading read(Path path) {
        try {
            HistoryReading reading = new HistoryReading(HistoryFormat.read(path), "", System.currentTimeMillis());
            if (pool != null && !pool.equals(reading.history().pool())) {
                throw new Failure(
                        Failure.Kind.NOT_FOUND,
                        path + " is the history of pool " + reading.history().pool() + ", and not of " + pool + ".");
            }
            return reading;
        } catch (NoSuchFileException e) {
            throw new Failure(Failure.Kind.REFUSED, "There is no file " + path + ".", e);
        } catch (AccessDeniedException e) {
            throw new Failure(Failure.Kind.REFUSED, "Only the server's own user may read " + path + ".", e);
        } catch (IOException e) {
            throw new Failure(Failure.Kind.REFUSED, path + " cannot be read: " + e.getMessage() + ".", e);
        }
    }
}
