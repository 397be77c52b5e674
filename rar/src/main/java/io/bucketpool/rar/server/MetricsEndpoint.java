package io.bucketpool.rar.server;

import java.util.Map;
import java.util.function.DoubleSupplier;

/** The registry behind a server's {@code /metrics} page. */
interface MetricsEndpoint {
    /** One line of the page, named as Prometheus will store it. */
    record Series(String name, String description, Map<String, String> labels, DoubleSupplier value) {}

    /** Adds the line, and returns what removes it. */
    AutoCloseable add(Series series) throws ReflectiveOperationException;
}
