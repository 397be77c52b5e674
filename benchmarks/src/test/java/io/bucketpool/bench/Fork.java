package io.bucketpool.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;

/** Runs a {@link Trial} in a JVM of its own, which prints the figures for its parent. */
final class Fork {
    static final List<String> OPTIONS = List.of("-Xms512m", "-Xmx512m", "-Dslf4j.internal.verbosity=ERROR");
    static final Path THIS_JAVA = Path.of(System.getProperty("java.home"), "bin", "java");

    /** One measurement of one pool, for work that does not suit JMH. */
    interface Trial {
        Map<String, Double> run(Contender contender) throws Exception;
    }

    private Fork() {}

    static <T extends Enum<T> & Trial> Map<String, Double> run(Path java, T trial, Contender contender)
            throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(java.toString(), "-cp", System.getProperty("java.class.path")));
        command.addAll(OPTIONS);
        command.addAll(
                List.of(Fork.class.getName(), trial.getDeclaringClass().getName(), trial.name(), contender.name()));
        Process process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        Properties figures = new Properties();
        figures.load(process.getInputStream());
        if (process.waitFor() != 0) {
            throw new IOException(trial + " failed for " + contender.title);
        }
        return figures.stringPropertyNames().stream()
                .collect(Collectors.toMap(name -> name, name -> Double.valueOf(figures.getProperty(name))));
    }

    /** Takes the trial's class and name, and the contender. Exits whatever threads the pool has left. */
    public static void main(String[] arguments) {
        try {
            Trial trial =
                    (Trial) Class.forName(arguments[0]).getField(arguments[1]).get(null);
            trial.run(Contender.valueOf(arguments[2])).forEach((name, value) -> System.out.println(name + "=" + value));
        } catch (Exception e) {
            e.printStackTrace();
            System.exit(1);
        }
        System.exit(0);
    }
}
