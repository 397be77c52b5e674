package io.bucketpool.servers;

import com.google.errorprone.annotations.Immutable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.OptionalInt;

/**
 * Every port that a server listens on.
 *
 * @param other HTTPS on WildFly, and JMX on Payara
 */
@Immutable
public record Ports(int http, int admin, int other) {

    public List<Integer> all() {
        return List.of(http, admin, other);
    }

    public OptionalInt firstInUse() {
        return all().stream().mapToInt(port -> port).filter(Ports::isInUse).findFirst();
    }

    private static boolean isInUse(int port) {
        try (ServerSocket probe = new ServerSocket()) {
            probe.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
            return false;
        } catch (IOException taken) {
            return true;
        }
    }
}
