package io.bucketpool.metrics.internal;

import static io.bucketpool.testing.Markdown.code;
import static io.bucketpool.testing.Markdown.table;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.internal.text.Times;
import io.bucketpool.jdbc.BucketDataSource;
import io.bucketpool.testing.Markdown;
import io.bucketpool.testing.Reference;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import jdk.jfr.EventType;
import jdk.jfr.Name;
import org.junit.jupiter.api.Test;

class MetricsReferenceTest {
    private static final String PAGE = """
            # Metrics

            [Monitoring](../monitoring.md) says where to find these. On Payara they are in a scope named `bucketpool`.

            ## The series

            Every series has the label `%s`. Prometheus writes each dot as an underscore, and adds `_total` to a
            counter and `_seconds` to a time. A gauge that says "whether" is 1 or 0. Gauges and counters can be 0.2 s old.

            %s

            - The histograms' ranges end at %s.
            - Borrows are timed only from the first reading of a server's page, or from when Micrometer is bound. One that finds a
              connection at once has waited 0, and one that times out is left out.
            - The `shared` series are 0 without a `sharedLimit`, and the `node` series need `nodes` or `nodesFile`. The [MBeans](mbeans.md#a-node) explain
              each state and finding.
            - `no_writable_node` is 0 for a pool that reads from replicas, has `nodeRole=any` or no `nodes`, or is suspended. `node.rival` is 0
              for equals, for two addresses of the true primary, and with `nodeRole=any`.

            ## The alerts

            These are in [`alerts.yaml`](../alerts.yaml).

            %s

            ## The JMX exporter

            With [`prometheus.yaml`](../prometheus.yaml), each name starts with `bucketpool_` and has the label `pool`. A quoted name keeps its
            backslashes there. Buckets are left out, because each new id would be a new series.

            | Kind | Names |
            |---|---|
            | Gauges | `in_use`, `idle`, `open`, `waiting`, `effective_max_pool_size`, `active_buckets`, `reclaimed_buckets`, `suspended` |
            | Counters | `borrows_total`, `timeouts_total`, `refusals_total`, `connects_total`, `connect_failures_total`, `buckets_added_total`, `buckets_reclaimed_total`, `promotions_total`, `moves_total`, `leaks_total`, `session_resets_total` |
            | Closes | `closed_total`, by `reason` |
            | Waits | `wait_seconds`, by `percentile`: `p50`, `p99`, `p999` and `max` |

            ## Flight Recorder

            Each event is in the category `Bucketpool`, and has its pool's name.

            %s
            """;

    @Test
    void thePageIsCurrent() throws Exception {
        String bounds = Metric.BOUNDS.stream()
                .map(bound -> Times.words(bound.toMillis()))
                .collect(joining(", "));

        Reference.assertCurrent(
                "metrics.md", PAGE.formatted(PoolMetrics.POOL_LABEL, series(), bounds, alerts(), flightEvents()));
    }

    private static String series() throws Exception {
        Properties cluster = new Properties();
        cluster.putAll(Map.of("poolName", "metrics-reference", "url", "jdbc:h2:mem:{node}", "nodes", "east:1,west:1"));
        List<Metric> all = new ArrayList<>();
        try (BucketDataSource dataSource = new BucketDataSource(cluster)) {
            PoolMetrics metrics = new PoolMetrics(dataSource.pool());
            all.addAll(metrics.values().keySet());
            all.addAll(metrics.valuesOf("east:1").keySet());
            metrics.observer(histogram -> {
                all.add(histogram);
                return nanos -> {};
            });
        }
        return table(
                "Name | Kind | Labels | Means",
                all.stream().collect(groupingBy(Metric::name, TreeMap::new, toList())).values().stream()
                        .map(MetricsReferenceTest::row));
    }

    private static List<String> row(List<Metric> series) {
        Metric first = series.get(0);
        String labels = first.labels().keySet().stream()
                .filter(label -> !label.equals(PoolMetrics.POOL_LABEL))
                .map(label -> code(label) + (label.equals("node") ? "" : valuesOf(label, series)))
                .collect(joining("; "));
        String kind =
                first.kind().name().toLowerCase(Locale.ROOT) + (first.unit().isEmpty() ? "" : " of " + first.unit());
        return List.of(code(first.name()), kind, labels, first.description());
    }

    private static String valuesOf(String label, List<Metric> series) {
        return series.stream()
                .map(one -> one.labels().get(label))
                .distinct()
                .map(Markdown::code)
                .collect(joining(", ", ": ", ""));
    }

    private static String alerts() throws IOException {
        String rules = Files.readString(Reference.projectRoot().resolve("docs/alerts.yaml"));
        List<MatchResult> alerts = Pattern.compile("(?:# (.*)\\s*)?- alert: (\\w+)")
                .matcher(rules)
                .results()
                .toList();
        assertThat(alerts)
                .as("a comment above each alert says when it fires")
                .allMatch(alert -> alert.group(1) != null);
        return table("Alert | Fires when", alerts.stream().map(alert -> List.of(code(alert.group(2)), alert.group(1))));
    }

    private static String flightEvents() throws ClassNotFoundException {
        return table(
                "Event | Records",
                Stream.of(Class.forName("io.bucketpool.internal.events.FlightEvents")
                                .getDeclaredClasses())
                        .filter(type -> type.isAnnotationPresent(Name.class))
                        .map(type -> EventType.getEventType(type.asSubclass(jdk.jfr.Event.class)))
                        .sorted(comparing(EventType::getName))
                        .map(event -> List.of(code(event.getName()), event.getDescription())));
    }
}
