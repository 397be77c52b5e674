package io.bucketpool.servers;

import java.io.IOException;
import java.util.concurrent.ThreadLocalRandom;

/** The servers that the build unpacks. */
public enum Brand {
    WILDFLY("WildFly", new Ports(8080, 9990, 8443)),
    PAYARA("Payara", new Ports(8080, 4848, 8686));

    final String title;
    private final Ports stock;

    Brand(String title, Ports stock) {
        this.title = title;
        this.stock = stock;
    }

    /** The server's usual ports, all moved by as much as the HTTP port. */
    public Ports portsFrom(int http) {
        int offset = http - stock.http();
        return new Ports(http, stock.admin() + offset, stock.other() + offset);
    }

    /** Free ports below those that the system hands out to outgoing connections, which could take one at any time. */
    public Ports freePorts() {
        return ThreadLocalRandom.current()
                .ints(20_000, 30_000)
                .mapToObj(this::portsFrom)
                .filter(ports -> ports.firstInUse().isEmpty())
                .findFirst()
                .orElseThrow();
    }

    /** Writes a fresh configuration, and starts nothing. */
    public Server create(Server.Setup setup) throws IOException {
        return this == WILDFLY ? new WildFly(setup) : new Payara(setup);
    }
}
