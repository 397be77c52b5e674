package io.bucketpool.demo;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The programs that the demo has started. They share one log, and none outlives {@link #stopAll()}. */
final class Programs {
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    private final Path log;
    private final List<Process> started = new ArrayList<>();
    private boolean stopped;

    Programs(Path log) {
        this.log = log;
    }

    synchronized Process start(ProcessBuilder program) throws IOException {
        if (stopped) {
            throw new IOException("The demo is stopping.");
        }
        program.environment().put("JAVA_HOME", System.getProperty("java.home"));
        Process process = program.redirectErrorStream(true)
                .redirectOutput(Redirect.appendTo(log.toFile()))
                .start();
        started.add(process);
        return process;
    }

    void run(String purpose, ProcessBuilder program) throws IOException, InterruptedException {
        if (start(program).waitFor() != 0) {
            throw failure(purpose + " failed");
        }
    }

    IOException failure(String what) {
        return new IOException(what + ". See " + log);
    }

    synchronized void stopAll() throws InterruptedException {
        stopped = true;
        long start = System.nanoTime();
        for (Process process : started) {
            while (process.isAlive()) {
                stop(process, System.nanoTime() - start > PATIENCE.toNanos());
                process.waitFor(1, SECONDS);
            }
        }
    }

    /** A script that is stopped abandons its children. Stop those, and it ends when they have. */
    private static void stop(Process process, boolean byForce) {
        List<ProcessHandle> children = process.descendants().toList();
        (children.isEmpty() ? List.of(process.toHandle()) : children)
                .forEach(byForce ? ProcessHandle::destroyForcibly : ProcessHandle::destroy);
    }
}
