package io.bucketpool.demo;

import io.bucketpool.servers.Server;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Sends requests to the sample application, and keeps the score. */
final class Requests {
    /** Longer than the pool's borrow timeout, so that a failure carries the pool's own explanation. */
    private static final Duration PATIENCE = Duration.ofSeconds(45);

    private final HttpClient client = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();
    private final String url;
    private final AtomicLong succeeded = new AtomicLong();
    private final AtomicLong failed = new AtomicLong();
    private final AtomicReference<@Nullable String> firstFailure = new AtomicReference<>();

    Requests(int port) {
        url = "http://" + Server.HOST + ":" + port + "/demo/";
    }

    String url(long millis) {
        return url + "query?millis=" + millis;
    }

    /** Asks for a page that is meant to go wrong, and so is no part of the score. */
    CompletableFuture<?> provoke(String page) {
        return client.sendAsync(
                HttpRequest.newBuilder(URI.create(url + page)).build(), HttpResponse.BodyHandlers.discarding());
    }

    /** Runs a query that takes this long, and returns whether it worked. */
    boolean query(long millis) throws InterruptedException {
        return send(url(millis), millis);
    }

    boolean order() throws InterruptedException {
        return send(url + "order", 0);
    }

    boolean report(long millis) throws InterruptedException {
        return send(url + "report?millis=" + millis, millis);
    }

    private boolean send(String page, long millis) throws InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create(page))
                .timeout(PATIENCE.plusMillis(millis))
                .build();
        try {
            HttpResponse<String> response = client.send(request, HttpResponse.BodyHandlers.ofString());
            if (response.statusCode() == 200) {
                succeeded.incrementAndGet();
                return true;
            }
            fail("HTTP " + response.statusCode() + " " + response.body().strip());
        } catch (IOException e) {
            fail(e.toString());
        }
        return false;
    }

    private void fail(String why) {
        firstFailure.compareAndSet(null, why);
        failed.incrementAndGet();
    }

    boolean passed() {
        return succeeded.get() > 0 && failed.get() == 0;
    }

    String score() {
        String score = "Requests: " + succeeded + " succeeded, " + failed + " failed.";
        return firstFailure.get() == null ? score : score + " The first failure: " + firstFailure.get();
    }
}
