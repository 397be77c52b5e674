package io.bucketpool.console.cli;

import static java.util.stream.Collectors.toMap;

import io.bucketpool.console.remote.Failure;
import io.bucketpool.console.remote.Pool;
import io.bucketpool.console.remote.Reading;
import io.bucketpool.console.remote.Server;
import io.bucketpool.console.words.Holding;
import io.bucketpool.internal.text.BorrowId;
import io.bucketpool.internal.text.SafeText;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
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
        if (servers.isSeveral()) {
            servers.forEach(
                    (url, server) -> say(url + ": " + operation.apply(server.pool(pool))),
                    (url, failure) -> say(url + ": FAILED. " + failure.getMessage()));
        } else {
            operateOnOne(pool, operation);
        }
    }

    /** An id means something else on another server. */
    void operateOnOne(String pool, Function<Pool, String> operation) {
        say(operation.apply(servers.server().pool(pool)));
    }

    /** Ending one statement may let others finish, so a connection that goes to a new borrower meanwhile is spared. */
    void operateOnEach(String pool, List<String> typed, BiFunction<Pool, BorrowId, String> operation) {
        List<BorrowId> ids = typed.stream().map(this::borrowId).toList();
        Pool found = servers.server().pool(pool);
        Map<BorrowId, BorrowId> held = Holding.allOf(found.read().snapshot()).stream()
                .map(holding -> holding.slot().borrowId())
                .filter(id -> !id.isEmpty())
                .map(BorrowId::parse)
                .collect(toMap(id -> BorrowId.bare(id.connection()), id -> id));
        List<String> refusals = new ArrayList<>();
        for (BorrowId id : ids.stream()
                .map(given -> held.getOrDefault(given, given))
                .distinct()
                .toList()) {
            try {
                say(operation.apply(found, id));
            } catch (Failure failure) {
                if (failure.kind() != Failure.Kind.REFUSED) {
                    throw failure;
                }
                refusals.add(failure.getMessage());
            }
        }
        if (!refusals.isEmpty()) {
            throw new Failure(Failure.Kind.REFUSED, String.join("; ", refusals));
        }
    }

    @SuppressWarnings("UnusedException") // Its message says it all.
    private BorrowId borrowId(String typed) {
        try {
            return BorrowId.parse(typed);
        } catch (IllegalArgumentException e) {
            throw servers.mistake(String.valueOf(e.getMessage()));
        }
    }

    void print(@Nullable String pool, Function<Reading, List<String>> report) {
        if (servers.isSeveral()) {
            servers.forEach(
                    (url, server) -> section(url, Reports.each(server.read(pool), report)),
                    (url, failure) -> section(url, List.of("FAILED. " + failure.getMessage())));
        } else {
            Reports.each(servers.server().read(pool), report).forEach(this::say);
        }
    }

    void printJson(@Nullable String pool, Function<Reading, Map<String, Object>> report) throws IOException {
        Function<Server, Object> pools =
                server -> server.read(pool).stream().map(report).toList();
        if (!servers.isSeveral()) {
            out.println(Json.print(Map.of("pools", pools.apply(servers.server()))));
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

    private void section(String url, List<String> lines) {
        say("== " + url);
        lines.forEach(this::say);
        out.println();
    }

    void say(String line) {
        out.println(SafeText.message(line));
    }
}
