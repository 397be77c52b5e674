package io.bucketpool.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.it.tenants.Invoices.Scope;
import io.bucketpool.it.tenants.Way;
import io.bucketpool.servers.Server;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Predicate;

/** Sends the tenants' application every kind of request, in a seeded order from many threads, and keeps the answers. */
final class TenantLoad {
    static final List<String> TENANTS = List.of("ann", "bob", "cat", "dan");
    static final int PAID_EACH = 2;

    /** With both in one transaction, the XA branch is prepared. */
    private static final List<String> SOURCES = List.of("plain", "xa", "plain-xa");

    private static final int CLIENTS = 16;
    private static final HttpClient HTTP = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    record Request(String sources, Scope scope, Way way, String tenant) {
        int invoicesStored() {
            return scope == Scope.COMMITTED && way != Way.FORGOTTEN ? sources.split("-").length : 0;
        }
    }

    record Read(Request request, String source, String pool, boolean tenantIsSet, List<String> seen) {
        boolean isLeak() {
            return seen.stream().anyMatch(tenant -> !tenant.equals(request.tenant()));
        }

        /** Exactly its tenant's rows where that was set, and otherwise none. */
        boolean isRight() {
            return seen.equals(Collections.nCopies(tenantIsSet ? PAID_EACH : 0, request.tenant()));
        }
    }

    final List<Request> requests = new ArrayList<>();
    private final List<List<Read>> answers = new ArrayList<>();

    TenantLoad(Server server, int rounds) throws InterruptedException, ExecutionException {
        for (String sources : SOURCES) {
            for (Scope scope : Scope.values()) {
                for (Way way : Way.values()) {
                    TENANTS.forEach(tenant ->
                            requests.addAll(Collections.nCopies(rounds, new Request(sources, scope, way, tenant))));
                }
            }
        }
        Collections.shuffle(requests, new Random(20));
        ExecutorService clients = Executors.newFixedThreadPool(CLIENTS);
        try {
            List<Future<List<Read>>> sent = requests.stream()
                    .map(request -> clients.submit(() -> send(server, request)))
                    .toList();
            for (Future<List<Read>> answer : sent) {
                answers.add(answer.get());
            }
        } finally {
            clients.shutdownNow();
        }
    }

    static List<Read> send(Server server, Request request) throws IOException, InterruptedException {
        URI uri = URI.create("http://%s:%d/tenants/%s/%s/%s/%s"
                .formatted(
                        Server.HOST,
                        server.ports.http(),
                        request.sources(),
                        request.scope(),
                        request.way(),
                        request.tenant()));
        HttpResponse<String> response = HTTP.send(
                HttpRequest.newBuilder(uri).timeout(Duration.ofMinutes(2)).build(),
                HttpResponse.BodyHandlers.ofString());
        assertThat(response.statusCode()).as("%s: %s", request, response.body()).isEqualTo(200);
        assertThat(response.body()).isNotBlank();
        return response.body()
                .lines()
                .map(line -> List.of(line.strip().split(" ")))
                .map(words -> new Read(
                        request,
                        words.get(0),
                        words.get(1),
                        Boolean.parseBoolean(words.get(2)),
                        words.subList(3, words.size())))
                .toList();
    }

    List<Read> reads() {
        return answers.stream().flatMap(List::stream).toList();
    }

    @Override
    public String toString() {
        return "%d requests with %d reads; %d saw another tenant's row, %d of them having forgotten their own"
                .formatted(
                        requests.size(),
                        reads().size(),
                        count(Read::isLeak),
                        count(read -> read.isLeak() && read.request().way() == Way.FORGOTTEN));
    }

    private long count(Predicate<Read> some) {
        return answers.stream().filter(reads -> reads.stream().anyMatch(some)).count();
    }
}
