package io.bucketpool.micrometer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.jr.ob.JSON;
import com.sun.net.httpserver.HttpServer;
import io.bucketpool.jdbc.BucketDataSource;
import io.bucketpool.testing.DatabaseServer;
import io.bucketpool.testing.FreePort;
import io.bucketpool.testing.Prerequisite;
import io.bucketpool.testing.Replication;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.FutureTask;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A real Prometheus scrapes real pools, and is asked every query of the dashboard and of the alert rules. */
class PrometheusTest {
    private static final Path DOCS = Path.of("../../docs").toAbsolutePath();
    private static final String POOL = "db_client_connection_pool_name";

    private final BucketDataSource pool = new BucketDataSource();
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private HttpServer page;
    private Process prometheus;
    private String address;

    @BeforeEach
    void start(@TempDir Path folder) throws IOException {
        Path program = Prerequisite.program(
                List.of(Path.of("/usr/bin/prometheus"), Path.of("/usr/local/bin/prometheus")),
                "Prometheus is not installed (on Debian: apt-get install prometheus)");
        pool.setUrl("jdbc:h2:mem:scraped");
        pool.setBucketSize(2);
        pool.setBucketCount(1);
        new BucketpoolMetrics(pool).bindTo(registry);
        page = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        page.createContext("/metrics", exchange -> {
            exchange.getResponseHeaders().set("Content-Type", "text/plain; version=0.0.4");
            exchange.sendResponseHeaders(200, 0);
            registry.scrape(exchange.getResponseBody());
            exchange.close();
        });
        page.start();
        address = "127.0.0.1:" + FreePort.take();
        Files.writeString(folder.resolve("prometheus.yml"), """
                global: {scrape_interval: 500ms, evaluation_interval: 500ms}
                rule_files: ["%s"]
                scrape_configs: [{job_name: pool, static_configs: [{targets: ["127.0.0.1:%s"]}]}]
                """.formatted(
                        DOCS.resolve("alerts.yaml"), page.getAddress().getPort()));
        prometheus = new ProcessBuilder(
                        program.toString(),
                        "--config.file=prometheus.yml",
                        "--storage.tsdb.path=data",
                        "--web.listen-address=" + address)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(new File("target/prometheus.log"))
                .start();
    }

    @AfterEach
    void stop() throws InterruptedException {
        pool.close();
        if (prometheus != null) {
            prometheus.destroyForcibly().waitFor();
            page.stop(0);
        }
    }

    @Test
    void anExhaustedPoolRaisesItsAlertAndNoOther() throws Exception {
        // A rate needs two scrapes.
        awaitSeries("rate(db_client_connection_timeouts_total[1m])");
        try (Connection first = pool.getConnection();
                Connection second = pool.getConnection()) {
            assertThat(series("ALERTS")).isEmpty();
            pool.setBorrowTimeoutMillis(20);
            assertThatThrownBy(pool::getConnection).isInstanceOf(SQLException.class);

            awaitSeries("ALERTS{alertname='BucketpoolExhausted', alertstate='firing'}");
            awaitSeries("bucketpool_longest_unused_hold_seconds > 0.5");
        }
        assertThat(series("ALERTS")).hasSize(1);
    }

    /** {@link AlertRulesTest} sees to how long the trouble must last. */
    @Test
    void everyQueryFindsItsSeriesAndEachTroubleOfAClusterBeginsItsAlert() throws Exception {
        try (Replication cluster = Replication.ofPostgres(3);
                BucketDataSource writes = scraped(cluster, "writes", cluster.nodes(), "sharedLimit", "1");
                BucketDataSource reads = scraped(cluster, "reads", cluster.nodes(), "nodeRole", "replica");
                BucketDataSource replicas = scraped(cluster, "replicas", cluster.name(2), "maxPoolSize", "2");
                BucketDataSource twice = scraped(cluster, "twice", twoAddresses(cluster.name(0)), "maxPoolSize", "2")) {
            FutureTask<Connection> waiter = new FutureTask<>(writes::getConnection);
            try (Connection whole = writes.getConnection()) {
                new Thread(waiter).start();
                awaitAlerts("HeldBackBySharedLimit", "writes");
            }
            waiter.get().close();

            awaitSeries("count(bucketpool_node_state{state='serving'} > 0) == 6");
            awaitSeries("rate(db_client_connection_timeouts_total{%s='twice'}[1m])".formatted(POOL));
            assertThat(Stream.concat(dashboardQueries().stream(), alertQueries().stream()))
                    .hasSizeGreaterThan(25)
                    .allSatisfy(this::awaitSeries);
            awaitAlerts("NoWritableNode|TwoWritableNodes|ReplicaLagging");

            reads.setMaxReplicaLagMillis(1_000);
            cluster.pause(2);
            cluster.execute(0, "CREATE TABLE unseen (id int)");
            awaitSeries("ALERTS{alertname='BucketpoolReplicaLagging', %s='reads', node='%s'}"
                    .formatted(POOL, cluster.name(2)));
            awaitSeries("bucketpool_node_lag_seconds{node='%s'} > 1 < 100".formatted(cluster.name(2)));
            cluster.resume(2);

            cluster.promote(1);
            awaitAlerts("TwoWritableNodes", "writes " + cluster.name(0), "reads " + cluster.name(0));

            cluster.server(1).stop();
            awaitAlerts("NoWritableNode", "writes");

            cluster.server(0).stop();
            awaitAlerts("TwoWritableNodes");
            cluster.server(2).stop();
            awaitSeries("count(bucketpool_node_state{state='down'} > 0) == 9");
            awaitAlerts("NoWritableNode", "writes", "twice");
        }
    }

    private BucketDataSource scraped(Replication cluster, String name, String nodes, String setting, String value) {
        Properties settings = new Properties();
        settings.putAll(Map.of("poolName", name, "url", cluster.url(), "nodes", nodes, setting, value));
        settings.putAll(Map.of("user", Replication.USER, "password", cluster.password(), "bucketSize", "2"));
        settings.put("borrowTimeoutMillis", "2m");
        BucketDataSource dataSource = new BucketDataSource(settings);
        new BucketpoolMetrics(dataSource).bindTo(registry);
        return dataSource;
    }

    private static String twoAddresses(String node) {
        return node + "," + node.replace(DatabaseServer.HOST, "localhost");
    }

    /** @param subjects each a pool, and its node if the alert is about one */
    private void awaitAlerts(String names, String... subjects) {
        await(names)
                .atMost(Duration.ofMinutes(1))
                .ignoreExceptions()
                .untilAsserted(() -> assertThat(series("ALERTS{alertname=~'Bucketpool(" + names + ")'}"))
                        .map(found -> ((Map<String, Map<String, String>>) found).get("metric"))
                        .map(labels -> (labels.get(POOL) + " " + labels.getOrDefault("node", "")).strip())
                        .containsExactlyInAnyOrder(subjects));
    }

    private static List<String> dashboardQueries() throws IOException {
        List<Map<String, List<Map<String, String>>>> panels = (List<Map<String, List<Map<String, String>>>>)
                JSON.std.mapFrom(DOCS.resolve("grafana.json").toFile()).get("panels");
        return panels.stream()
                .flatMap(panel -> panel.get("targets").stream())
                .map(target ->
                        target.get("expr").replace("$pool", "bucketpool|writes").replace("$__rate_interval", "1m"))
                .toList();
    }

    /** Without their thresholds, which a healthy pool does not pass. */
    private static List<String> alertQueries() throws IOException {
        return Pattern.compile("expr: (.*) > ")
                .matcher(Files.readString(DOCS.resolve("alerts.yaml")))
                .results()
                .map(found -> found.group(1))
                .toList();
    }

    private void awaitSeries(String query) {
        await(query)
                .atMost(Duration.ofMinutes(1))
                .ignoreExceptions()
                .until(() -> !series(query).isEmpty());
    }

    private List<Object> series(String query) throws IOException {
        URI uri = URI.create("http://" + address + "/api/v1/query?query=" + URLEncoder.encode(query, UTF_8));
        try (InputStream answer = uri.toURL().openStream()) {
            return ((Map<String, List<Object>>) JSON.std.mapFrom(answer).get("data")).get("result");
        }
    }
}
