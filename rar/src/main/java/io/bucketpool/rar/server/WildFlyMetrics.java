package io.bucketpool.rar.server;

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;

/** The registry of WildFly's {@code metrics} subsystem. */
final class WildFlyMetrics implements MetricsEndpoint {
    private static final String PACKAGE = "org.wildfly.extension.metrics.";
    static final String SERVICE = PACKAGE + "registry";

    private final Object registry;
    private final ClassLoader loader;

    WildFlyMetrics(Object registry) {
        this.registry = registry;
        this.loader = registry.getClass().getClassLoader();
    }

    @Override
    public AutoCloseable add(Series series) throws ReflectiveOperationException {
        Object metadata = metadata(series);
        Object id = type("MetricMetadata").getMethod("getMetricID").invoke(metadata);
        Object metric = Proxy.newProxyInstance(
                loader,
                new Class<?>[] {type("Metric")},
                (proxy, method, arguments) -> method.getName().equals("getValue")
                        ? OptionalDouble.of(series.value().getAsDouble())
                        : method.invoke(series, arguments));
        Method unregister = type("MetricRegistry").getMethod("unregister", type("MetricID"));
        type("MetricRegistry")
                .getMethod("registerMetric", type("Metric"), type("MetricMetadata"))
                .invoke(registry, metric, metadata);
        return () -> unregister.invoke(registry, id);
    }

    /** The registry keeps metadata for ever, so an object of ours would keep the adapter's classes loaded. */
    private Object metadata(Series series) throws ReflectiveOperationException {
        List<Object> tags = new ArrayList<>();
        for (Map.Entry<String, String> label : series.labels().entrySet()) {
            // The server prints a value as it is.
            String escaped =
                    label.getValue().replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n");
            tags.add(type("MetricMetadata$MetricTag")
                    .getConstructor(String.class, String.class)
                    .newInstance(label.getKey(), escaped));
        }
        Class<?> units = loader.loadClass("org.jboss.as.controller.client.helpers.MeasurementUnit");
        Class<?> kinds = type("MetricMetadata$Type");
        Constructor<?> make = type("jmx.JmxMetricMetadata")
                .getDeclaredConstructor(String.class, String.class, units, kinds, String.class, List.class, List.class);
        make.setAccessible(true);
        // The server puts a counter's suffix back.
        String name = series.name().replaceFirst("_total$", "");
        Object kind =
                kinds.getField(name.equals(series.name()) ? "GAUGE" : "COUNTER").get(null);
        return make.newInstance(
                name, series.description(), units.getField("NONE").get(null), kind, "", List.of(), tags);
    }

    private Class<?> type(String name) throws ClassNotFoundException {
        return loader.loadClass(PACKAGE + name);
    }
}
