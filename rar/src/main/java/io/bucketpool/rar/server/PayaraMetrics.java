package io.bucketpool.rar.server;

import io.bucketpool.internal.function.Call;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * A scope of our own in Payara's MicroProfile Metrics, since the server empties the vendor scope at its first scrape. Only
 * a gauge can take its value from elsewhere, so every series is one.
 */
final class PayaraMetrics implements MetricsEndpoint {
    private static final String SERVICE = "fish.payara.microprofile.metrics.MetricsService";

    private final Object registry;
    private final ClassLoader loader;

    private PayaraMetrics(Object registry, ClassLoader loader) {
        this.registry = registry;
        this.loader = loader;
    }

    static Optional<MetricsEndpoint> find(Call<Class<?>, Object, ReflectiveOperationException> services)
            throws ReflectiveOperationException {
        Class<?> type;
        try {
            type = Class.forName(SERVICE);
        } catch (ClassNotFoundException noMetrics) {
            return Optional.empty();
        }
        Object service = services.on(type);
        ClassLoader loader = service.getClass().getClassLoader();
        // The server's own context has the empty name. There is none while metrics are disabled.
        Object context = type.getMethod("getContext", String.class).invoke(service, "");
        Method scope = loader.loadClass(SERVICE + "$MetricsContext").getMethod("getOrCreateRegistry", String.class);
        return context == null
                ? Optional.empty()
                : Optional.of(new PayaraMetrics(scope.invoke(context, "bucketpool"), loader));
    }

    @Override
    public AutoCloseable add(Series series) throws ReflectiveOperationException {
        Object[] tags =
                (Object[]) Array.newInstance(type("Tag"), series.labels().size());
        int next = 0;
        for (Map.Entry<String, String> label : series.labels().entrySet()) {
            tags[next++] = type("Tag")
                    .getConstructor(String.class, String.class)
                    .newInstance(label.getKey(), label.getValue());
        }
        Object id =
                type("MetricID").getConstructor(String.class, tags.getClass()).newInstance(series.name(), tags);
        Supplier<Double> value = series.value()::getAsDouble;
        Method remove = type("MetricRegistry").getMethod("remove", type("MetricID"));
        type("MetricRegistry")
                .getMethod("gauge", type("MetricID"), Supplier.class)
                .invoke(registry, id, value);
        return () -> remove.invoke(registry, id);
    }

    private Class<?> type(String name) throws ClassNotFoundException {
        return loader.loadClass("org.eclipse.microprofile.metrics." + name);
    }
}
