package io.bucketpool.console.remote;

import io.bucketpool.jmx.internal.contract.MBeanNames;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import javax.management.MBeanServerConnection;
import org.jspecify.annotations.Nullable;

/** A JVM that may run pools. Every method is a remote call, and throws only {@link Failure}. */
public final class Server {
    private final MBeanServerConnection connection;

    public Server(MBeanServerConnection connection) {
        this.connection = connection;
    }

    /** In order of name. */
    public List<Pool> pools() {
        return Failure.sorted(() -> connection.queryNames(MBeanNames.anyPool(), null)).stream()
                .map(name -> new Pool(connection, name))
                .sorted(Comparator.comparing(Pool::name))
                .toList();
    }

    public Pool pool(String name) {
        return Pool.find(pools(), Pool::name, name, "There is no pool named " + name + ". This server has ");
    }

    /** Reads the named pool or, given no name, each pool that is not stopping at this moment. */
    public List<Reading> read(@Nullable String name) {
        return read(name, Pool::read);
    }

    /** The same, with another way to read a pool. */
    public <T> List<T> read(@Nullable String name, Function<Pool, T> read) {
        if (name != null) {
            return List.of(read.apply(pool(name)));
        }
        List<T> readings = new ArrayList<>();
        for (Pool pool : pools()) {
            try {
                readings.add(read.apply(pool));
            } catch (Failure failure) {
                if (failure.kind() != Failure.Kind.NOT_FOUND) {
                    throw failure;
                }
            }
        }
        return readings;
    }

    /** Whether any MBean is in this domain, which tells one kind of server from another. */
    public boolean hasDomain(String domain) {
        return List.of(Failure.sorted(connection::getDomains)).contains(domain);
    }
}
