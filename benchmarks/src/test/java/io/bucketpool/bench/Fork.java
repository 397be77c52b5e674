package io.bucketpool.bench;

import java.io.EOFException;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A JVM for one pool, so that no other has taught the compiler anything, or used up its time. It holds a subject, and runs the
 * tasks that it is sent on that.
 */
final class Fork<S> implements AutoCloseable {
    static final List<String> OPTIONS = List.of(
            "-Xms512m",
            "-Xmx512m",
            "-XX:+AlwaysPreTouch",
            "-Dslf4j.internal.verbosity=ERROR",
            "-Dorg.jboss.logging.provider=slf4j");
    static final Path THIS_JAVA = Path.of(System.getProperty("java.home"), "bin", "java");

    private final Process process;
    private final ObjectOutputStream tasks;
    private final ObjectInputStream answers;

    /** One measurement of one pool, for work that does not suit JMH. */
    interface Trial extends Serializable {
        Map<String, Double> run(Contender contender) throws Exception;
    }

    interface Job<T> extends Serializable {
        T run() throws Exception;
    }

    interface Task<S, T> extends Serializable {
        T on(S subject) throws Exception;
    }

    Fork(Job<S> newSubject) throws IOException {
        this(THIS_JAVA, newSubject);
    }

    private Fork(Path java, Job<S> newSubject) throws IOException {
        List<String> command = new ArrayList<>(List.of(java.toString(), "-cp", System.getProperty("java.class.path")));
        command.addAll(OPTIONS);
        command.add(Fork.class.getName());
        process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        tasks = new ObjectOutputStream(process.getOutputStream());
        send(tasks, newSubject);
        answers = new ObjectInputStream(process.getInputStream());
    }

    static <T> T run(Job<T> job) throws Exception {
        try (Fork<T> fork = new Fork<>(job)) {
            return fork.ask(result -> result);
        }
    }

    static Map<String, Double> run(Path java, Trial trial, Contender contender) throws Exception {
        try (Fork<Contender> fork = new Fork<>(java, () -> contender)) {
            return fork.ask(trial::run);
        }
    }

    @SuppressWarnings("unchecked")
    <T> T ask(Task<S, T> task) throws IOException, ClassNotFoundException {
        send(tasks, task);
        try {
            return (T) answers.readObject();
        } catch (EOFException e) {
            throw new IOException("A fork has failed, for the reason that it printed", e);
        }
    }

    @Override
    public void close() throws IOException {
        try {
            tasks.close();
        } finally {
            process.onExit().join();
        }
    }

    /** Serves its parent until that hangs up. Exits whatever threads the pool has left. */
    @SuppressWarnings("unchecked")
    public static void main(String[] arguments) {
        try {
            ObjectOutputStream answers = new ObjectOutputStream(System.out);
            answers.flush();
            System.setOut(System.err);
            ObjectInputStream tasks = new ObjectInputStream(System.in);
            Object subject = ((Job<?>) tasks.readObject()).run();
            for (Object task; (task = next(tasks)) != null; ) {
                send(answers, ((Task<Object, ?>) task).on(subject));
            }
        } catch (Throwable e) {
            e.printStackTrace();
            System.exit(1);
        }
        System.exit(0);
    }

    private static Object next(ObjectInputStream tasks) throws IOException, ClassNotFoundException {
        try {
            return tasks.readObject();
        } catch (EOFException hungUp) {
            return null;
        }
    }

    private static void send(ObjectOutputStream stream, Object message) throws IOException {
        stream.writeObject(message);
        stream.reset();
        stream.flush();
    }
}
