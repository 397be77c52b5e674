package io.bucketpool.console.cli;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.bucketpool.console.remote.Failure;
import io.bucketpool.internal.text.Times;
import java.lang.reflect.Proxy;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import javax.management.MBeanServerConnection;

/** Bounds a wait for the server. JMX has no timeout of its own, and an RMI call cannot be interrupted. */
record Deadline(long seconds) {
    /** An operation may itself wait for the database, for the pool's connect timeout. */
    private static final long EXTRA_FOR_CHANGES = 60;

    private static final Set<String> CHANGES = Set.of("invoke", "setAttribute");

    <T> T await(Callable<T> call) {
        return await(call, "");
    }

    MBeanServerConnection bound(MBeanServerConnection connection) {
        Deadline longer = new Deadline(seconds + EXTRA_FOR_CHANGES);
        return (MBeanServerConnection) Proxy.newProxyInstance(
                Deadline.class.getClassLoader(),
                new Class<?>[] {MBeanServerConnection.class},
                (proxy, method, arguments) -> {
                    Callable<Object> call = () -> method.invoke(connection, arguments);
                    return CHANGES.contains(method.getName())
                            ? longer.await(call, "; the change may yet take effect")
                            : await(call);
                });
    }

    private <T> T await(Callable<T> call, String caveat) {
        FutureTask<T> task = new FutureTask<>(call);
        Thread thread = new Thread(task, "bucketpool-console call");
        thread.setDaemon(true);
        thread.start();
        try {
            return task.get(seconds, SECONDS);
        } catch (ExecutionException e) {
            throw Failure.of(requireNonNullElse(e.getCause(), e));
        } catch (TimeoutException e) {
            throw new Failure(
                    Failure.Kind.UNREACHABLE, "No answer within " + Times.words(SECONDS.toMillis(seconds)) + caveat, e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new Failure(Failure.Kind.UNREACHABLE, "Interrupted" + caveat, e);
        }
    }
}
