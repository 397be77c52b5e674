/** A connection pool that grows and shrinks a bucket at a time, with JDBC and MBeans on top. */
@SuppressWarnings("requires-automatic") // HdrHistogram has no descriptor.
module io.bucketpool {
    requires HdrHistogram;
    requires java.management;
    requires transitive java.sql;
    requires static com.google.errorprone.annotations;
    requires static org.jspecify;

    exports io.bucketpool;
    exports io.bucketpool.jdbc;
    exports io.bucketpool.jmx;

    // Frameworks find methods on the class of a connection or a statement, and call them by reflection.
    opens io.bucketpool.jdbc.internal.handle;

    uses java.sql.Driver;
}
