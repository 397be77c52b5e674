package io.bucketpool.rar.server;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.bucketpool.internal.text.Refusal;
import io.bucketpool.internal.text.SafeText;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.security.Principal;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** WildFly. This class and {@link WildFlyMetrics} have all that the adapter knows of its internals. */
final class WildFlyQuirks implements ServerQuirks {
    private static final String MODULE = "org.jboss.modules.Module";
    private static final String STORES = "org.wildfly.security.credential-store.";
    private static final String DEFINITIONS = "jboss.resourceadapters.ra";
    private static final String PASSWORD = "org.wildfly.security.credential.PasswordCredential";

    /** A boot deploys everything at once, so a driver's jar may become a module a little after the adapter has. */
    private static final long DEPLOYMENT_WAIT = SECONDS.toNanos(20);

    private final Path data;

    private WildFlyQuirks(Path data) {
        this.data = data;
    }

    static Optional<ServerQuirks> detect() {
        return Optional.ofNullable(System.getProperty("jboss.server.data.dir"))
                .map(data -> new WildFlyQuirks(Path.of(data)));
    }

    @Override
    public Optional<Path> dataFolder() {
        return Optional.of(data);
    }

    /** The name that the server's own audit log gives, which is {@code $local} for one who came in without a password. */
    @Override
    public Optional<String> managementUser() {
        try {
            Class<?> audit = load("org.jboss.as.controller").loadClass("org.jboss.as.controller.AccessAuditContext");
            Object found = audit.getMethod("currentAccessAuditContext").invoke(null);
            return Optional.ofNullable((Principal) follow(found, "getSecurityIdentity", "getPrincipal"))
                    .map(Principal::getName);
        } catch (ReflectiveOperationException unknownVersion) {
            // An operator must be able to act all the same.
            return Optional.empty();
        }
    }

    @Override
    public ClassLoader module(String name) {
        long start = System.nanoTime();
        while (true) {
            try {
                return load(name);
            } catch (ReflectiveOperationException e) {
                if (!name.startsWith("deployment.") || System.nanoTime() - start > DEPLOYMENT_WAIT) {
                    throw Refusal.of("driverModule", name, "the server cannot load it (" + cause(e) + ")");
                }
                LockSupport.parkNanos(MILLISECONDS.toNanos(100));
            }
        }
    }

    @Override
    public Callable<String> credential(String reference) {
        String[] parts = reference.split("/", 2);
        if (parts.length < 2) {
            throw Refusal.of("credentialReference", reference, "it must be STORE/ALIAS");
        }
        return () -> {
            try {
                return password(
                        service(STORES + parts[0])
                                .orElseThrow(() -> new IllegalStateException("there is no such store")),
                        parts[1]);
            } catch (ReflectiveOperationException | RuntimeException e) {
                throw new IllegalStateException(
                        "credentialReference=" + SafeText.value(reference) + " cannot be read: " + cause(e), e);
            }
        };
    }

    /** A pool from {@code @ConnectionFactoryDefinition} has no recovery login, and only its deployer tells it apart. */
    @Override
    public boolean recoversThisDefinition() {
        return StackWalker.getInstance()
                .walk(frames ->
                        frames.noneMatch(frame -> frame.getClassName().contains("ResourceAdapterActivatorService")));
    }

    @Override
    public String recoveryPassword(String definition) {
        try {
            Object found = service(DEFINITIONS, definition.split("/", 2)).orElse(null);
            if (follow(found, "getRecovery", "getCredential", "getPassword") instanceof String password) {
                return password;
            }
            throw Refusal.of("protectedSettings", definition, "no definition of that name has a recovery-password");
        } catch (ReflectiveOperationException e) {
            throw Refusal.of("protectedSettings", definition, "the server does not give them (" + cause(e) + ")");
        }
    }

    @Override
    public Optional<MetricsEndpoint> metricsEndpoint() throws ReflectiveOperationException {
        return service(WildFlyMetrics.SERVICE).map(WildFlyMetrics::new);
    }

    /** The adapter's own module loader knows the deployments as well as the server's modules. */
    private static ClassLoader load(String name) throws ReflectiveOperationException {
        // A deployment cannot see these classes, but its class loader is one of them.
        ClassLoader boot = WildFlyQuirks.class.getClassLoader().getClass().getClassLoader();
        Class<?> modules = boot.loadClass(MODULE);
        Object own = modules.getMethod("forClass", Class.class).invoke(null, WildFlyQuirks.class);
        Object module = boot.loadClass(MODULE + "Loader")
                .getMethod("loadModule", String.class)
                .invoke(modules.getMethod("getModuleLoader").invoke(own), name);
        return (ClassLoader) modules.getMethod("getClassLoader").invoke(module);
    }

    private static Optional<Object> service(String name, String... children) throws ReflectiveOperationException {
        ClassLoader server = load("org.jboss.as.server");
        Class<?> names = server.loadClass("org.jboss.msc.service.ServiceName");
        Object services = server.loadClass("org.jboss.as.server.CurrentServiceContainer")
                .getMethod("getServiceContainer")
                .invoke(null);
        Object parent = names.getMethod("parse", String.class).invoke(null, name);
        Object whole = children.length == 0
                ? parent
                : names.getMethod("append", String[].class).invoke(parent, (Object) children);
        Object service = server.loadClass("org.jboss.msc.service.ServiceRegistry")
                .getMethod("getService", names)
                .invoke(services, whole);
        Method awaitValue = server.loadClass("org.jboss.msc.service.ServiceController")
                .getMethod("awaitValue", long.class, TimeUnit.class);
        return service == null
                ? Optional.empty()
                : Optional.of(awaitValue.invoke(service, DEPLOYMENT_WAIT, TimeUnit.NANOSECONDS));
    }

    /** Calls each getter on what the one before it gave, until one gives null. */
    private static @Nullable Object follow(@Nullable Object start, String... getters)
            throws ReflectiveOperationException {
        Object found = start;
        for (String getter : getters) {
            found = found == null ? null : found.getClass().getMethod(getter).invoke(found);
        }
        return found;
    }

    private static String password(Object store, String alias) throws ReflectiveOperationException {
        ClassLoader elytron = store.getClass().getClassLoader();
        Class<?> type = elytron.loadClass(PASSWORD);
        Object credential = store.getClass()
                .getMethod("retrieve", String.class, Class.class)
                .invoke(store, alias, type);
        if (credential == null) {
            throw new IllegalStateException("the store has no such alias");
        }
        return new String((char[]) elytron.loadClass("org.wildfly.security.password.interfaces.ClearPassword")
                .getMethod("getPassword")
                .invoke(type.getMethod("getPassword").invoke(credential)));
    }

    private static Throwable cause(Exception failure) {
        return Objects.requireNonNullElse(failure.getCause(), failure);
    }
}
