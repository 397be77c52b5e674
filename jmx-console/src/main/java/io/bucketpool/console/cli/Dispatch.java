package io.bucketpool.console.cli;

import io.bucketpool.console.remote.Pool;
import io.bucketpool.console.remote.Reading;
import io.bucketpool.console.remote.Server;
import io.bucketpool.internal.text.SafeText;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Carries a command to one server or to several, and prints what each answers. */
final class Dispatch {
    private final ChosenServers servers;
    private final PrintWriter out;

    Dispatch(ChosenServers servers, PrintWriter out) {
        this.servers = servers;
        this.out = out;
    }

    void operate(String pool, Function<Pool, String> operation) {
        converse(pool, (found, say) -> say.accept(operation.apply(found)));
    }

    /** As {@link #operate}, for an operation that says several lines as it goes. */
    void converse(String pool, BiConsumer<Pool, Consumer<String>> operation) {
        if (servers.isSeveral()) {
            servers.forEach(
                    (url, server) -> operation.accept(server.pool(pool), line -> say(url + ": " + line)),
                    (url, failure) -> say(url + ": FAILED. " + failure.getMessage()));
        } else {
            operation.accept(servers.server().pool(pool), this::say);
        }
    }

    /** An id means something else on another server. */
    void operateOnOne(String pool, Function<Pool, String> operation) {
        say(operation.apply(servers.server().pool(pool)));
    }

    void print(@Nullable String pool, Function<Reading, List<String>> report) {
        print(pool, Pool::read, report);
    }

    <T> void print(@Nullable String pool, Function<Pool, T> read, Function<T, List<String>> report) {
        if (servers.isSeveral()) {
            servers.forEach(
                    (url, server) -> section(url, Reports.each(server.read(pool, read), report)),
                    (url, failure) -> section(url, List.of("FAILED. " + failure.getMessage())));
        } else {
            Reports.each(servers.server().read(pool, read), report).forEach(this::say);
        }
    }

    void printJson(@Nullable String pool, Function<Reading, Map<String, Object>> report) throws IOException {
        printJson(pool, Pool::read, report);
    }

    <T> void printJson(@Nullable String pool, Function<Pool, T> read, Function<T, Map<String, Object>> report)
            throws IOException {
        Function<Server, Object> pools =
                server -> server.read(pool, read).stream().map(report).toList();
        if (!servers.isSeveral()) {
            printPools(pools.apply(servers.server()));
            return;
        }
        List<Map<String, Object>> answers = new ArrayList<>();
        try {
            servers.forEach(
                    (url, server) -> answers.add(Map.of("url", url, "pools", pools.apply(server))),
                    (url, failure) -> answers.add(Map.of("url", url, "error", failure.getMessage())));
        } finally {
            if (!answers.isEmpty()) {
                out.println(Json.print(Map.of("servers", answers)));
            }
        }
    }

    void printPools(Object pools) throws IOException {
        out.println(Json.print(Map.of("pools", pools)));
    }

    private void section(String url, List<String> lines) {
        say("== " + url);
        lines.forEach(this::say);
        out.println();
    }

    void say(String line) {
        out.println(SafeText.message(line));
    }
}
