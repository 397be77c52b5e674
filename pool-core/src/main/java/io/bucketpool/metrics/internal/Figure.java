package io.bucketpool.metrics.internal;

import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import javax.management.openmbean.ArrayType;
import javax.management.openmbean.OpenDataException;
import javax.management.openmbean.OpenType;
import javax.management.openmbean.SimpleType;
import org.jspecify.annotations.Nullable;

/**
 * One value that is picked out of a reading. It is an MBean's attribute, and may be a metric too.
 *
 * @param <R> the reading
 * @param name the attribute's
 */
public record Figure<R>(
        String name,
        OpenType<?> type,
        String description,
        Function<R, Object> value,
        @Nullable Metric metric) {

    public static <R> Figure<R> ofInt(String name, String description, ToIntFunction<R> value) {
        return new Figure<>(name, SimpleType.INTEGER, description, value::applyAsInt, null);
    }

    public static <R> Figure<R> ofLong(String name, String description, ToLongFunction<R> value) {
        return new Figure<>(name, SimpleType.LONG, description, value::applyAsLong, null);
    }

    public static <R> Figure<R> ofFlag(String name, String description, Predicate<R> value) {
        return new Figure<>(name, SimpleType.BOOLEAN, description, value::test, null);
    }

    public static <R> Figure<R> ofText(String name, String description, Function<R, Object> value) {
        return new Figure<>(name, SimpleType.STRING, description, value.andThen(Object::toString), null);
    }

    public static <R> Figure<R> ofLines(String name, String description, Function<R, Stream<String>> lines) {
        try {
            return new Figure<>(
                    name,
                    ArrayType.getArrayType(SimpleType.STRING),
                    description,
                    lines.andThen(all -> all.toArray(String[]::new)),
                    null);
        } catch (OpenDataException e) {
            throw new AssertionError(e);
        }
    }

    /** The same, as a metric of its own. A long is a counter, and anything else a gauge. */
    Figure<R> as(String metricName) {
        return as(
                type.equals(SimpleType.LONG)
                        ? Metric.counter(metricName, description)
                        : Metric.gauge(metricName, description));
    }

    /** The same, as one series of a metric that has several. */
    Figure<R> as(Metric series) {
        return new Figure<>(name, type, description, value, series);
    }

    double number(R reading) {
        Object read = value.apply(reading);
        return read instanceof Number number ? number.doubleValue() : read.equals(true) ? 1 : 0;
    }
}
