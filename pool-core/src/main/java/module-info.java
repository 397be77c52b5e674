import org.jspecify.annotations.NullMarked;

/** A connection pool that grows and shrinks a bucket at a time, with JDBC and MBeans on top. */
// HdrHistogram has no descriptor, and the integrations are built after this one.
@SuppressWarnings({"requires-automatic", "module"})
@NullMarked
module io.bucketpool {
    requires HdrHistogram;
    requires java.management;
    requires transitive java.sql;
    requires static com.google.errorprone.annotations;
    requires static jdk.jfr;
    requires static org.jspecify;

    exports io.bucketpool;
    exports io.bucketpool.jdbc;
    exports io.bucketpool.jmx;
    exports io.bucketpool.metrics.internal to
            io.bucketpool.micrometer;
    exports io.bucketpool.internal.access to
            io.bucketpool.spring;
    exports io.bucketpool.internal.settings to
            io.bucketpool.spring;
    exports io.bucketpool.jdbc.internal.credentials to
            io.bucketpool.spring;
    exports io.bucketpool.jdbc.internal.connect to
            io.bucketpool.spring;

    // Frameworks find methods on the class of a connection or a statement, and call them by reflection.
    opens io.bucketpool.jdbc.internal.handle;

    // JMX calls the MXBean interfaces from outside any named module.
    opens io.bucketpool.jmx.internal.contract;

    uses java.sql.Driver;
}
