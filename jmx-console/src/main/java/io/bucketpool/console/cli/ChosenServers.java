package io.bucketpool.console.cli;

import static picocli.CommandLine.ScopeType.INHERIT;

import com.sun.tools.attach.AttachNotSupportedException;
import com.sun.tools.attach.VirtualMachine;
import io.bucketpool.console.remote.Failure;
import io.bucketpool.console.remote.Server;
import java.io.IOException;
import java.net.MalformedURLException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;
import javax.rmi.ssl.SslRMIClientSocketFactory;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options that choose the JVMs, and the connection to one of them at a time, made on first use. */
final class ChosenServers implements AutoCloseable {
    static final String WILDFLY_URL = "service:jmx:remote+http://HOST:9990";
    static final String PAYARA_URL = "service:jmx:rmi:///jndi/rmi://HOST:8686/jmxrmi";

    private static final String PASSWORD_VARIABLE = "BUCKETPOOL_JMX_PASSWORD";

    /** Payara cannot serialize its refusal of a login, so all that arrives is the name of the class at fault. */
    private static final String PAYARA_LOGIN = "AdminLoginModule";

    /** What the JDK or WildFly's client says when only one side uses TLS, and what that means. */
    private static final Map<String, String> TLS_MISMATCHES = Map.of(
            "SslRMIClientSocketFactory RMI client socket factory", "it does not use TLS",
            "non-JRMP server", "it does not answer in plain RMI. If it uses TLS, give --tls",
            "XNIO000816", "it requires TLS, at an address like service:jmx:remote+https://HOST:9993");

    @Spec(Spec.Target.MIXEE)
    @SuppressWarnings("NullAway.Init")
    CommandSpec spec;

    final List<String> urls = new ArrayList<>();

    @Option(names = "--pid", paramLabel = "N", scope = INHERIT, description = "A JVM of yours on this machine.")
    @Nullable
    Long pid;

    @Option(
            names = "--user",
            paramLabel = "NAME",
            scope = INHERIT,
            description = "The JMX user. The password is from --password-file, " + PASSWORD_VARIABLE + " or a prompt.")
    @Nullable
    String user;

    @Option(
            names = "--password-file",
            paramLabel = "FILE",
            scope = INHERIT,
            description = "Its first line is the JMX password.")
    @Nullable
    Path passwordFile;

    @Option(
            names = "--tls",
            scope = INHERIT,
            description = "Require TLS, of the RMI registry too, as Payara's secure admin needs.")
    boolean tls;

    @Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            converter = Seconds.class,
            scope = INHERIT,
            description = "The longest wait to connect or read. A change may take 60 s more. Default: 15 s.")
    double timeoutSeconds = 15;

    private final Passwords passwords;
    private @Nullable String password;
    /** The address in hand, while a command goes through several. */
    private @Nullable String current;

    private @Nullable JMXConnector connector;

    ChosenServers(Passwords passwords) {
        this.passwords = passwords;
    }

    /** A setter, since picocli would keep only the addresses on one side of the command's name. */
    @Option(
            names = "--url",
            paramLabel = "JMX_URL",
            scope = INHERIT,
            description = "A server's JMX address. Repeat it for several.")
    void addUrls(List<String> given) {
        given.stream().map(String::strip).filter(url -> !urls.contains(url)).forEach(urls::add);
    }

    Passwords passwords() {
        return passwords;
    }

    boolean isSeveral() {
        return urls.size() > 1;
    }

    /**
     * Does the work on each of several servers in turn, whatever became of those before it. Throws at the end if any
     * failed, with the first failure's kind.
     */
    void forEach(BiConsumer<String, Server> work, BiConsumer<String, Failure> failed) {
        // A mistake in the last address must not come to light after the first server has been changed.
        urls.forEach(this::parse);
        List<Failure> failures = new ArrayList<>();
        for (String url : urls) {
            current = url;
            try {
                work.accept(url, server());
            } catch (Failure failure) {
                failures.add(failure);
                failed.accept(url, failure);
            } finally {
                close();
            }
        }
        if (!failures.isEmpty()) {
            throw new Failure(
                    failures.get(0).kind(), "It failed on " + failures.size() + " of " + urls.size() + " servers.");
        }
    }

    Server server() {
        if (connector == null) {
            connector = connect();
        }
        Deadline deadline = deadline();
        return new Server(deadline.bound(deadline.await(connector::getMBeanServerConnection)));
    }

    /** A new connection, which is the caller's to close. Only the first asks for the password. */
    @SuppressWarnings("BanJNDI") // The address is the operator's own, as it is in JConsole.
    JMXConnector connect() {
        check();
        JMXServiceURL remote = urls.isEmpty() ? null : parse(describe());
        Map<String, Object> environment = environment();
        try {
            return deadline().await(() -> JMXConnectorFactory.connect(remote == null ? attach() : remote, environment));
        } catch (Failure failure) {
            throw explain(failure);
        }
    }

    String describe() {
        if (current != null) {
            return current;
        }
        return urls.isEmpty() ? "process " + pid : urls.get(0);
    }

    ParameterException mistake(String message) {
        return new ParameterException(spec.commandLine(), message);
    }

    private Deadline deadline() {
        return new Deadline((int) Math.ceil(timeoutSeconds));
    }

    private Failure explain(Failure failure) {
        String said = failure.getMessage();
        Optional<String> aboutTls = TLS_MISMATCHES.entrySet().stream()
                .filter(mismatch -> said.contains(mismatch.getKey()))
                .map(Map.Entry::getValue)
                .findAny();
        if (aboutTls.isEmpty() && (failure.kind() == Failure.Kind.DENIED || said.contains(PAYARA_LOGIN))) {
            String hint = user == null ? ": give --user and a password." : " of " + user + ": wrong user or password.";
            return new Failure(Failure.Kind.DENIED, describe() + " refused the login" + hint, failure);
        }
        return new Failure(
                Failure.Kind.UNREACHABLE, "Cannot reach " + describe() + ": " + aboutTls.orElse(said), failure);
    }

    private void check() {
        if (urls.isEmpty() == (pid == null)) {
            throw mistake("Give either --url or --pid");
        } else if (isSeveral() && current == null) {
            throw mistake("This command is for one server at a time: give one --url");
        } else if (pid != null && (user != null || tls)) {
            throw mistake("--pid takes neither --user nor --tls");
        } else if (passwordFile != null && user == null) {
            throw mistake("--password-file needs --user");
        } else if (!(timeoutSeconds >= 1)) {
            throw mistake("--timeout must be at least 1");
        }
    }

    @SuppressWarnings("UnusedException") // The cause could repeat a password typed into the address.
    private JMXServiceURL parse(String text) {
        if (text.contains("@")) {
            throw mistake("--url takes no user or password: give --user");
        }
        try {
            JMXServiceURL address = new JMXServiceURL(text.strip());
            if (tls && !address.getProtocol().matches("rmi|remote\\+https|remote\\+tls")) {
                throw mistake("--tls needs an rmi or a remote+https address");
            }
            return address;
        } catch (MalformedURLException e) {
            throw mistake("--url must be like " + WILDFLY_URL + " or " + PAYARA_URL);
        }
    }

    private Map<String, Object> environment() {
        Map<String, Object> environment = new HashMap<>();
        if (user != null) {
            if (password == null) {
                password = passwords.read(user, passwordFile, "--password-file", PASSWORD_VARIABLE);
            }
            environment.put(JMXConnector.CREDENTIALS, new String[] {user, password});
            // On its own machine WildFly would let us in as its local superuser, whatever name and password we gave.
            environment.put("org.jboss.remoting-jmx.excluded-sasl-mechanisms", "JBOSS-LOCAL-USER");
        }
        if (tls) {
            environment.put("com.sun.jndi.rmi.factory.socket", new SslRMIClientSocketFactory());
            environment.put("jmx.remote.x.check.stub", "true");
        }
        return environment;
    }

    private JMXServiceURL attach() throws IOException, AttachNotSupportedException {
        String id = String.valueOf(pid);
        // Attaching sends SIGQUIT, which would kill a process that is not a JVM.
        if (VirtualMachine.list().stream().noneMatch(jvm -> jvm.id().equals(id))) {
            throw new IOException("it is not among this user's JVMs, as jps lists them");
        }
        VirtualMachine jvm = VirtualMachine.attach(id);
        try {
            return new JMXServiceURL(jvm.startLocalManagementAgent());
        } finally {
            jvm.detach();
        }
    }

    @Override
    public void close() {
        JMXConnector open = connector;
        connector = null;
        if (open != null) {
            try {
                new Deadline(1).await(() -> {
                    open.close();
                    return true;
                });
            } catch (Failure gone) {
                // The command's outcome stands, and a server drops a connection whose client has exited.
                return;
            }
        }
    }
}
