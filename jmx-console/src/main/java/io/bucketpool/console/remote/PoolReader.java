package io.bucketpool.console.remote;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.bucketpool.SessionResets;
import io.bucketpool.jmx.internal.contract.PoolMXBean;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.JMX;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;
import org.jspecify.annotations.Nullable;

/** Reads a pool in one request, and so with one snapshot, where a proxy would make a request for each getter. */
final class PoolReader {
    private static final String CONFIGURED = "ConfiguredSettings";
    private static final List<String> GETTERS = Stream.of(PoolMXBean.class.getMethods())
            .map(Method::getName)
            .filter(method -> method.startsWith("get"))
            .map(method -> method.substring("get".length()))
            .toList();

    private final MBeanServerConnection connection;
    private final ObjectName pool;

    /** The settings, which are writable, and the statistics, as the pool itself lists them. Empty until the first reading. */
    private volatile List<MBeanAttributeInfo> listed = List.of();

    PoolReader(MBeanServerConnection connection, ObjectName pool) {
        this.connection = connection;
        this.pool = pool;
    }

    Reading read() throws IOException, JMException {
        if (listed.isEmpty()) {
            listed = Stream.of(connection.getMBeanInfo(pool).getAttributes())
                    .filter(info -> info.isWritable() || info.getType().equals("long"))
                    .toList();
        }
        Map<String, Object> values = fetch();
        Function<String, Object> value = name -> requireNonNull(values.get(name));
        PoolMXBean fetched = JMX.newMXBeanProxy(answering(value), pool, PoolMXBean.class);
        Map<String, Long> statistics = new LinkedHashMap<>();
        listed.stream()
                .filter(info -> !info.isWritable())
                .forEach(info -> statistics.put(key(info), (Long) value.apply(info.getName())));
        return new Reading(
                fetched.getSnapshot(),
                settings(fetched, value),
                fetched.getTuningProblem(),
                statistics,
                fetched.getRecentEvents(),
                fetched.getReturnFailure(),
                fetched.getSlowQueries(),
                new SessionResets(
                        statistics.getOrDefault("sessionResets", 0L),
                        fetched.getSessionResetCauses(),
                        fetched.getSessionProblem()),
                fetched.getLiveCredentials(),
                fetched.getBucketSizeGiven());
    }

    private Map<String, Object> fetch() throws IOException, JMException {
        String[] names = Stream.of(
                        GETTERS.stream(), Stream.of(CONFIGURED), listed.stream().map(MBeanAttributeInfo::getName))
                .flatMap(Function.identity())
                .toArray(String[]::new);
        Map<String, Object> values = new HashMap<>();
        connection
                .getAttributes(pool, names)
                .asList()
                .forEach(attribute -> values.put(attribute.getName(), attribute.getValue()));
        for (String name : names) {
            // JMX leaves out an attribute that fails, and tells why only to one who asks for it alone.
            if (!values.containsKey(name)) {
                values.put(name, connection.getAttribute(pool, name));
            }
        }
        return values;
    }

    /** A connection for a proxy whose getters only decode. Each calls {@code getAttribute(pool, name)}. */
    private static MBeanServerConnection answering(Function<String, Object> value) {
        return (MBeanServerConnection) Proxy.newProxyInstance(
                PoolReader.class.getClassLoader(),
                new Class<?>[] {MBeanServerConnection.class},
                (proxy, getAttribute, arguments) -> value.apply((String) arguments[1]));
    }

    private List<SettingReading> settings(PoolMXBean fetched, Function<String, Object> value) {
        CompositeData configured = (CompositeData) value.apply(CONFIGURED);
        Map<String, String> saved = pairs(fetched.getSavedSettings());
        Map<String, String> changed = pairs(fetched.getChangedSettings());
        return listed.stream()
                .filter(MBeanAttributeInfo::isWritable)
                .map(info -> new SettingReading(
                        key(info),
                        info.getDescription(),
                        SettingShape.of(info.getDescriptor()),
                        value.apply(info.getName()),
                        configured.get(key(info)),
                        typed(saved.get(key(info)), info),
                        changed.containsKey(key(info))
                                || !value.apply(info.getName()).equals(configured.get(key(info)))))
                .toList();
    }

    private static Map<String, String> pairs(List<String> namesAndValues) {
        return namesAndValues.stream().map(pair -> pair.split("=", 2)).collect(toMap(pair -> pair[0], pair -> pair[1]));
    }

    private static @Nullable Object typed(@Nullable String value, MBeanAttributeInfo info) {
        if (value == null) {
            return null;
        }
        return switch (info.getType()) {
            case "boolean" -> Boolean.valueOf(value);
            case "int" -> Integer.valueOf(value);
            case "long" -> Long.valueOf(value);
            default -> value;
        };
    }

    private static String key(MBeanAttributeInfo info) {
        return Character.toLowerCase(info.getName().charAt(0)) + info.getName().substring(1);
    }
}
