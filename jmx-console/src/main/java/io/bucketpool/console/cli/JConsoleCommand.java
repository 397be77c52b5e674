package io.bucketpool.console.cli;

import io.bucketpool.console.remote.Failure;
import io.bucketpool.console.tab.BucketsPlugin;
import java.awt.AWTError;
import java.awt.GraphicsEnvironment;
import java.io.IOException;
import java.net.MalformedURLException;
import java.util.Map;
import java.util.concurrent.Callable;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorProvider;
import javax.management.remote.JMXServiceURL;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

/**
 * Runs JConsole in this JVM, where it finds the tab and WildFly's client on the class path.
 *
 * <p>JConsole takes no credentials with an address. So it is given one with a protocol of ours, and the provider of
 * that protocol connects, and reconnects, as the options say.
 */
@Command(name = "jconsole", description = "Open JConsole on the server, at the Buckets tab.")
final class JConsoleCommand implements Callable<Integer> {
    private static final String PROTOCOL = "bucketpool";

    private static volatile @Nullable ChosenServers chosen;

    private final ChosenServers servers;

    JConsoleCommand(ChosenServers servers) {
        this.servers = servers;
    }

    @Override
    public Integer call() throws ReflectiveOperationException, InterruptedException {
        // A wrong address or password is then a line and an exit code, where JConsole would not say which it was.
        servers.server();
        servers.close();
        requireDisplay();
        chosen = servers;
        BucketsPlugin.openInFront();
        String address = "service:jmx:" + PROTOCOL + ":///" + servers.describe().replaceFirst(".*//", "");
        Class.forName("sun.tools.jconsole.JConsole")
                .getMethod("main", String[].class)
                .invoke(null, (Object) new String[] {address});
        // JConsole ends the JVM when its window closes.
        Thread.currentThread().join();
        return 0;
    }

    private static void requireDisplay() {
        if (GraphicsEnvironment.isHeadless()) {
            throw new Failure(Failure.Kind.REFUSED, "JConsole needs a display. In a terminal, use status or watch.");
        }
        try {
            GraphicsEnvironment.getLocalGraphicsEnvironment();
        } catch (AWTError e) {
            throw new Failure(Failure.Kind.REFUSED, "JConsole needs a display: " + e.getMessage(), e);
        }
    }

    /** Named in META-INF/services. */
    public static final class Provider implements JMXConnectorProvider {
        @Override
        public JMXConnector newJMXConnector(JMXServiceURL address, Map<String, ?> environment) throws IOException {
            ChosenServers servers = chosen;
            if (servers == null || !address.getProtocol().equals(PROTOCOL)) {
                throw new MalformedURLException("Not for this provider: " + address.getProtocol());
            }
            return servers.connect();
        }
    }
}
