package io.bucketpool.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.bucketpool.servers.Server;
import java.io.IOException;
import java.net.InetSocketAddress;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RequestsTest {
    private static final long REFUSED = 13;
    private static final long DROPPED = 14;

    private HttpServer application;
    private Requests requests;

    @BeforeEach
    void serve() throws IOException {
        application = HttpServer.create(new InetSocketAddress(Server.HOST, 0), 0);
        application.createContext("/demo/query", exchange -> {
            try (exchange) {
                String query = exchange.getRequestURI().getQuery();
                if (!query.equals("millis=" + DROPPED)) {
                    exchange.sendResponseHeaders(query.equals("millis=" + REFUSED) ? 503 : 200, 0);
                    exchange.getResponseBody().write("an answer\n".getBytes(UTF_8));
                }
            }
        });
        application.start();
        requests = new Requests(application.getAddress().getPort());
    }

    @AfterEach
    void stop() {
        application.stop(0);
    }

    @Test
    void aRunPassesOnlyOnceARequestHasSucceeded() throws Exception {
        assertThat(requests.passed()).isFalse();

        requests.query(1);

        assertThat(requests.passed()).isTrue();
    }

    @Test
    void oneErrorFailsTheRunAndIsShown() throws Exception {
        requests.query(1);
        requests.query(REFUSED);

        assertThat(requests.passed()).isFalse();
        assertThat(requests.score())
                .isEqualTo("Requests: 1 succeeded, 1 failed. The first failure: HTTP 503 an answer");
    }

    @Test
    void aDroppedConnectionIsAFailure() throws Exception {
        requests.query(1);
        requests.query(DROPPED);

        assertThat(requests.passed()).isFalse();
    }
}
