package io.bucketpool.servers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Starts programs, on this JVM's Java. None of them outlives {@link #stopAll}. */
public final class Programs {

    @GuardedBy("this")
    private final List<Process> started = new ArrayList<>();

    @GuardedBy("this")
    private boolean stopped;

    /** Runs a program to its end. */
    public Result run(List<String> command, Map<String, String> environment) {
        Process process = start(command, environment, Redirect.PIPE);
        try {
            process.getOutputStream().close();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            return new Result(process.onExit().join().exitValue(), output);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The user's environment may describe a server of their own, so that part of it is left out. */
    public synchronized Process start(List<String> command, Map<String, String> environment, Redirect output) {
        if (stopped) {
            throw new IllegalStateException("The server is stopping.");
        }
        ProcessBuilder program =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(output);
        program.environment().keySet().removeIf(name -> name.matches("(JBOSS|AS)_.*|.*JAVA_OPTS"));
        program.environment().put("JAVA_HOME", System.getProperty("java.home"));
        program.environment().putAll(environment);
        try {
            Process process = program.start();
            started.add(process);
            return process;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Asks each program to stop, kills those that outlast the grace, and starts no more. */
    public synchronized void stopAll(Duration grace) {
        stopped = true;
        started.forEach(process -> stop(process, grace));
    }

    /** A script that is stopped abandons its children. So this stops the children, and the script ends with them. */
    static void stop(Process process, Duration grace) {
        long start = System.nanoTime();
        while (process.isAlive()) {
            boolean byForce = System.nanoTime() - start >= grace.toNanos();
            List<ProcessHandle> children = process.descendants().toList();
            (children.isEmpty() ? List.of(process.toHandle()) : children)
                    .forEach(byForce ? ProcessHandle::destroyForcibly : ProcessHandle::destroy);
            process.onExit().completeOnTimeout(process, 1, SECONDS).join();
        }
    }
}
