package io.bucketpool.spring.forked;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplicationAotProcessor;

/** What needs a JVM of its own. */
class ForkedTest {
    private static final String NO_RESTART = "-Dspring.devtools.restart.enabled=false";
    private static final List<String> PROPERTIES = List.of(
            "--spring.datasource.url=jdbc:h2:mem:orders",
            "--spring.datasource.hikari.pool-name=orders",
            "--spring.datasource.hikari.maximum-pool-size=3",
            "--app.reports.url=jdbc:h2:mem:reports",
            "--app.reports.hikari.pool-name=reports",
            "--app.reports.bucketpool.max-pool-size=5");

    @TempDir
    Path folder;

    @Test
    void aRestartByDevToolsLeavesNoPoolThreadOrMBean() throws Exception {
        assertThat(seen("-Drestart=once"))
                .containsExactly(
                        "seen RestartClassLoader orders 3 ORDERS",
                        "seen RestartClassLoader reports 5 REPORTS",
                        "seen RestartClassLoader orders 3 ORDERS",
                        "seen RestartClassLoader reports 5 REPORTS",
                        "seen MBeans []");
    }

    @Test
    void anApplicationThatWasProcessedAheadOfTimeTakesItsSettingsWhenItRuns() throws Exception {
        Path sources = folder.resolve("sources");
        run(List.of(
                NO_RESTART,
                SpringApplicationAotProcessor.class.getName(),
                SmallApplication.class.getName(),
                sources.toString(),
                folder.resolve("resources").toString(),
                folder.resolve("classes").toString(),
                "shop",
                "shop"));
        compile(sources);

        assertThat(seen("-Dspring.aot.enabled=true", NO_RESTART))
                .containsExactly(
                        "seen generated orders 3 ORDERS", "seen generated reports 5 REPORTS", "seen MBeans []");
    }

    private void compile(Path sources) throws IOException {
        try (Stream<Path> files = Files.walk(sources)) {
            String[] arguments = Stream.concat(
                            Stream.of(
                                    "-proc:none",
                                    "-cp",
                                    classPath(),
                                    "-d",
                                    folder.resolve("classes").toString()),
                            files.map(Path::toString).filter(name -> name.endsWith(".java")))
                    .toArray(String[]::new);
            assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments))
                    .isZero();
        }
    }

    private List<String> seen(String... options) throws Exception {
        List<String> arguments = new ArrayList<>(List.of(options));
        arguments.add(SmallApplication.class.getName());
        arguments.addAll(PROPERTIES);
        return run(arguments).stream().filter(line -> line.startsWith("seen ")).toList();
    }

    private List<String> run(List<String> arguments) throws Exception {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                classPath()));
        command.addAll(arguments);
        Path log = folder.resolve("log");
        Process process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            boolean ended = process.waitFor(3, TimeUnit.MINUTES);
            assertThat(ended && process.exitValue() == 0)
                    .as("%s", Files.readString(log))
                    .isTrue();
        } finally {
            process.destroyForcibly();
        }
        return Files.readAllLines(log);
    }

    private String classPath() {
        return System.getProperty("java.class.path") + File.pathSeparator + folder.resolve("classes");
    }
}
