package io.bucketpool;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The pool as a named module. */
class ModuleTest {

    private static final String PROGRAM = """
            public class Program {
                public static void main(String[] arguments) throws Exception {
                    var settings = new java.util.Properties();
                    settings.setProperty("poolName", "modular");
                    settings.setProperty("url", "jdbc:h2:mem:");
                    try (var pool = new io.bucketpool.jdbc.BucketDataSource(settings);
                            var connection = pool.getConnection()) {
                        var statement = connection.createStatement();
                        var query = statement.getClass().getMethod("executeQuery", String.class);
                        query.setAccessible(true);
                        var rows = (java.sql.ResultSet) query.invoke(statement, "SELECT 6 * 7");
                        rows.next();
                        var snapshot = (javax.management.openmbean.CompositeData)
                                java.lang.management.ManagementFactory.getPlatformMBeanServer().getAttribute(
                                        new javax.management.ObjectName("io.bucketpool:type=Pool,name=modular"), "Snapshot");
                        Module module = pool.getClass().getModule();
                        System.out.println(module + " " + rows.getInt(1) + " " + snapshot.get("inUse") + " "
                                + module.isExported("io.bucketpool.internal.engine"));
                    }
                }
            }
            """;

    @Test
    void aProgramOnTheModulePathBorrowsQueriesAndReadsTheMBeansButSeesNoInternals(@TempDir Path folder)
            throws Exception {
        String modules = Stream.of(BucketPool.class, Histogram.class, org.h2.Driver.class)
                .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
                .map(location -> Path.of(URI.create(location.toString())).toString())
                .collect(joining(File.pathSeparator));
        Process jvm = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "--module-path=" + modules,
                        "--add-modules=ALL-MODULE-PATH",
                        Files.writeString(folder.resolve("Program.java"), PROGRAM)
                                .toString())
                .redirectErrorStream(true)
                .start();

        assertThat(new String(jvm.getInputStream().readAllBytes(), UTF_8))
                .isEqualToIgnoringNewLines("module io.bucketpool 42 1 false");
    }
}
