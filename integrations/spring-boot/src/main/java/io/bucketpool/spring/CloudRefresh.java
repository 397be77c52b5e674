package io.bucketpool.spring;

import io.bucketpool.jdbc.BucketDataSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;

/** Spring Cloud's refresh knows HikariCP by its class. Wherever that is listed, this adds what takes its place. */
final class CloudRefresh {
    private static final String PREFIX = "spring.cloud.refresh.";

    private final Binder binder;
    private final Map<String, Object> lists = new HashMap<>();

    private CloudRefresh(Binder binder) {
        this.binder = binder;
    }

    static void treatAsHikari(ConfigurableEnvironment environment) {
        CloudRefresh refresh = new CloudRefresh(Binder.get(environment));
        // Binding a running pool again would undo an operator's changes, or replace a proxy's target by an empty pool.
        refresh.add(
                "never-refreshable",
                List.of(Wrappers.HIKARI_CLASS),
                HikariStyleDataSource.class.getName() + "," + BucketDataSource.class.getName());
        // Spring Boot declares our pool as a mere DataSource, so only its name can stand for it.
        refresh.add("extra-refreshable", List.of(), "dataSource");
        refresh.add("refreshable", List.of(), "dataSource");
        environment.getPropertySources().addFirst(new MapPropertySource("bucketpoolRefresh", refresh.lists));
    }

    private void add(String name, List<String> usual, String ours) {
        List<String> listed =
                binder.bind(PREFIX + name, Bindable.listOf(String.class)).orElseGet(() -> usual);
        if (listed.contains(Wrappers.HIKARI_CLASS)) {
            lists.put(PREFIX + name, String.join(",", listed) + "," + ours);
        }
    }
}
