package io.bucketpool.console.remote;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import javax.management.JMException;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/** A JVM that may run pools. Every method is a remote call, and throws only {@link Failure}. */
public final class Server {
    private final MBeanServerConnection connection;

    public Server(MBeanServerConnection connection) {
        this.connection = connection;
    }

    /** In order of name. */
    public List<Pool> pools() {
        return call(jmx -> jmx.queryNames(new ObjectName("io.bucketpool:type=Pool,name=*"), null)).stream()
                .map(name -> new Pool(this, name))
                .sorted(Comparator.comparing(Pool::name))
                .toList();
    }

    public Pool pool(String name) {
        List<Pool> pools = pools();
        return pools.stream()
                .filter(pool -> pool.name().equals(name))
                .findAny()
                .orElseThrow(() -> new Failure(
                        Failure.Kind.NOT_FOUND,
                        "There is no pool named " + name + ". This server has "
                                + (pools.isEmpty()
                                        ? "none"
                                        : String.join(
                                                ", ",
                                                pools.stream().map(Pool::name).toList()))
                                + "."));
    }

    /** Reads the named pool or, given no name, each pool that is not stopping at this moment. */
    public List<Reading> read(@Nullable String name) {
        if (name != null) {
            return List.of(pool(name).read());
        }
        List<Reading> readings = new ArrayList<>();
        for (Pool pool : pools()) {
            try {
                readings.add(pool.read());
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
        return List.of(call(MBeanServerConnection::getDomains)).contains(domain);
    }

    <T> T call(Call<T> call) {
        try {
            return call.on(connection);
        } catch (IOException | JMException | RuntimeException e) {
            throw Failure.of(e);
        }
    }

    interface Call<T> {
        T on(MBeanServerConnection jmx) throws IOException, JMException;
    }
}
