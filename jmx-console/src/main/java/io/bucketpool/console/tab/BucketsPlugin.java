package io.bucketpool.console.tab;

import com.sun.tools.jconsole.JConsoleContext;
import com.sun.tools.jconsole.JConsolePlugin;
import io.bucketpool.console.remote.Failure;
import java.awt.GraphicsEnvironment;
import java.awt.Rectangle;
import java.awt.Window;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import javax.management.MBeanServerConnection;
import javax.swing.JPanel;
import javax.swing.JTabbedPane;
import javax.swing.SwingUtilities;
import javax.swing.SwingWorker;
import org.jspecify.annotations.Nullable;

/** Gives JConsole a Buckets tab for each of its connections. */
public final class BucketsPlugin extends JConsolePlugin {
    /**
     * WildFly's client logs its versions, for which JConsole would open a window. Only a held logger keeps its level.
     */
    private static final List<Logger> CLIENT_LOGS = Stream.of("org.jboss", "org.wildfly", "org.xnio")
            .map(Logger::getLogger)
            .toList();

    private static volatile boolean inFront;

    private final BackgroundCalls calls = new BackgroundCalls(this::connection, Duration.ofSeconds(1));

    /** Called by JConsole, before it connects. */
    public BucketsPlugin() {
        CLIENT_LOGS.forEach(log -> log.setLevel(Level.WARNING));
    }

    /** For a JConsole that was started to show this tab: selects it, in a window that has room for it. */
    public static void openInFront() {
        inFront = true;
    }

    @Override
    public Map<String, JPanel> getTabs() {
        BucketsTab tab = new BucketsTab(calls, new Dialogs());
        if (inFront) {
            SwingUtilities.invokeLater(() -> bringForward(tab.panel()));
        }
        return Map.of("Buckets", tab.panel());
    }

    /** None: JConsole would start it only after reading all its own tabs, and only every four seconds. */
    @Override
    public @Nullable SwingWorker<?, ?> newSwingWorker() {
        return null;
    }

    @Override
    public void dispose() {
        calls.close();
    }

    private MBeanServerConnection connection() {
        JConsoleContext context = getContext();
        if (context.getConnectionState() != JConsoleContext.ConnectionState.CONNECTED) {
            throw new Failure(Failure.Kind.UNREACHABLE, "JConsole is disconnected");
        }
        return context.getMBeanServerConnection();
    }

    private static void bringForward(JPanel tab) {
        if (tab.getParent() instanceof JTabbedPane tabs) {
            tabs.setSelectedComponent(tab);
        }
        Window window = SwingUtilities.getWindowAncestor(tab);
        if (window != null) {
            Rectangle screen = GraphicsEnvironment.getLocalGraphicsEnvironment().getMaximumWindowBounds();
            window.setSize(Math.min(1_280, screen.width), Math.min(900, screen.height));
            window.setLocationRelativeTo(null);
        }
    }
}
