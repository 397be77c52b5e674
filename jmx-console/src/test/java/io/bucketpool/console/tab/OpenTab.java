package io.bucketpool.console.tab;

import static io.bucketpool.console.RunningPool.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import java.awt.Component;
import java.awt.Container;
import java.lang.management.ManagementFactory;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.net.PasswordAuthentication;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import javax.management.MBeanServerConnection;
import javax.swing.JButton;
import javax.swing.JComboBox;
import javax.swing.SwingUtilities;
import javax.swing.text.JTextComponent;

/** The real tab on this JVM's MBeans, worked as an operator would. It fails the test if Swing's thread calls JMX. */
final class OpenTab implements AutoCloseable {
    /** Stands between the tab and the MBeans, to fail or stall a call. */
    interface Wire {
        void carry(String method) throws Exception;
    }

    final List<String> calls = new CopyOnWriteArrayList<>();
    final List<String> questions = new CopyOnWriteArrayList<>();
    final List<String> shown = new CopyOnWriteArrayList<>();
    volatile Wire wire = method -> {};
    volatile Callable<Boolean> answer = () -> true;
    volatile String limit = "";

    private final List<String> callsOnSwing = new CopyOnWriteArrayList<>();
    private final BackgroundCalls link = new BackgroundCalls(this::connection, Duration.ofMillis(20));
    private final BucketsTab tab = onSwing(() -> new BucketsTab(link, new Dialogs() {
        @Override
        boolean confirm(Component parent, String verb, String question) {
            questions.add(question);
            return onSwing(answer);
        }

        @Override
        void show(Component parent, String title, String text) {
            shown.add(text);
        }

        @Override
        Optional<Limit> limit(Component parent, String question, List<String> methods, int offered) {
            return Optional.of(new Limit(methods.get(0), limit.isEmpty() ? String.valueOf(offered) : limit));
        }

        @Override
        Optional<PasswordAuthentication> credentials(Component parent, String question) {
            return Optional.of(new PasswordAuthentication("sa", "wrong-MARKER".toCharArray()));
        }
    }));

    private MBeanServerConnection connection() {
        return (MBeanServerConnection) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {MBeanServerConnection.class}, (proxy, method, values) -> {
                    (SwingUtilities.isEventDispatchThread() ? callsOnSwing : calls).add(method.getName());
                    wire.carry(method.getName());
                    try {
                        return method.invoke(ManagementFactory.getPlatformMBeanServer(), values);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }

    void awaitText(String name, String... fragments) {
        patiently()
                .ignoreExceptions()
                .untilAsserted(() -> assertThat(text(name)).contains(fragments));
    }

    /** Of all the parts with this name, a line for each. */
    String text(String name) {
        return onSwing(() -> all(JTextComponent.class)
                .filter(text -> name.equals(text.getName()))
                .map(JTextComponent::getText)
                .reduce((above, below) -> above + "\n" + below)
                .orElseThrow());
    }

    void type(String name, String text) {
        act(() -> named(JTextComponent.class, name).setText(text));
    }

    void pick(String name, String choice) {
        act(() -> named(JComboBox.class, name).setSelectedItem(choice));
    }

    boolean showsTrouble() {
        return onSwing(() -> named(Component.class, "banner").getBackground().equals(Banner.TROUBLE));
    }

    boolean isEnabled(String button) {
        return onSwing(() -> button(button).isEnabled());
    }

    void press(String button) {
        patiently().ignoreExceptions().until(() -> isEnabled(button));
        act(() -> button(button).doClick(0));
    }

    void choose(String pool) {
        patiently()
                .until(() -> onSwing(() -> {
                    JComboBox<?> chooser = all(JComboBox.class).findAny().orElseThrow();
                    chooser.setSelectedItem(pool);
                    return pool.equals(chooser.getSelectedItem());
                }));
    }

    void select(long bucket, long connection) {
        act(() -> tab.select(new Selection(bucket, connection)));
    }

    void select(String node) {
        act(() -> tab.select(Selection.ofNode(node)));
    }

    void step(int down, int right) {
        act(() -> all(BucketMap.class).findAny().orElseThrow().step(down, right));
    }

    <T> Stream<T> all(Class<T> type) {
        return descend(tab.panel()).filter(type::isInstance).map(type::cast);
    }

    private <T extends Component> T named(Class<T> type, String name) {
        return all(type).filter(part -> name.equals(part.getName())).findAny().orElseThrow();
    }

    private JButton button(String text) {
        return all(JButton.class)
                .filter(button -> text.equals(button.getText()))
                .findFirst()
                .orElseThrow();
    }

    static Stream<Component> descend(Component component) {
        return Stream.concat(
                Stream.of(component),
                component instanceof Container parent
                        ? Stream.of(parent.getComponents()).flatMap(OpenTab::descend)
                        : Stream.empty());
    }

    static void act(Runnable action) {
        onSwing(Executors.callable(action));
    }

    static <T> T onSwing(Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        if (SwingUtilities.isEventDispatchThread()) {
            task.run();
        } else {
            SwingUtilities.invokeLater(task);
        }
        try {
            return task.get();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() {
        link.close();
        assertThat(callsOnSwing).isEmpty();
    }
}
