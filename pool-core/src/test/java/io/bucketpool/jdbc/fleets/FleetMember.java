package io.bucketpool.jdbc.fleets;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.jdbc.internal.connect.JdbcSettings;
import io.bucketpool.testing.jdbc.Load;
import io.bucketpool.testing.jdbc.Sql;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A pool in a JVM of its own. That reads a number of threads from each line of its input, and answers how it has fared. */
final class FleetMember implements AutoCloseable {
    private final Process process;
    private final PrintWriter orders;
    private final BufferedReader answers;

    record Report(int open, long served, long failed) {}

    /** This code, or a release with its own copy of this class. */
    record Build(String classPath, String mainClass) {
        static final Build PRESENT = new Build(System.getProperty("java.class.path"), FleetMember.class.getName());
    }

    /** @param settings each as {@code name=value} */
    FleetMember(Build build, List<String> settings) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-Xmx96m",
                "-cp",
                build.classPath(),
                build.mainClass()));
        command.addAll(settings);
        process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        orders = new PrintWriter(process.outputWriter(), true);
        answers = process.inputReader();
        report();
    }

    public static void main(String[] settings) throws Exception {
        JdbcPool pool = JdbcPool.start(JdbcSettings.parse(Stream.of(settings)
                .map(setting -> setting.split("=", 2))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]))));
        List<Load> loads = new ArrayList<>(List.of(new Load(pool, 0, 0, handle -> {})));
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            if (!line.isEmpty()) {
                loads.get(loads.size() - 1).close();
                loads.add(new Load(pool, Integer.parseInt(line), 0, handle -> {
                    Sql.execute(handle, "SELECT 1");
                    Thread.sleep(40);
                }));
            }
            System.out.println(pool.pool().snapshot().open() + " "
                    + loads.stream().mapToLong(load -> load.served.get()).sum() + " "
                    + loads.stream()
                            .mapToLong(load -> load.failedBorrows.get() + load.failedWork.get())
                            .sum());
        }
        Runtime.getRuntime().halt(0);
    }

    void load(int threads) throws IOException {
        ask(String.valueOf(threads));
    }

    Report report() throws IOException {
        return ask("");
    }

    long pid() {
        return process.pid();
    }

    /** Sends a signal, such as STOP. */
    void signal(String name) throws IOException, InterruptedException {
        assertThat(new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid())
                        .start()
                        .waitFor())
                .isZero();
    }

    /** As {@code kill -9}. */
    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }

    private Report ask(String line) throws IOException {
        orders.println(line);
        String[] figures = answers.readLine().split(" ");
        return new Report(Integer.parseInt(figures[0]), Long.parseLong(figures[1]), Long.parseLong(figures[2]));
    }
}
