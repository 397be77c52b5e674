package io.bucketpool.jdbc.internal.driver;

import io.bucketpool.internal.text.Refusal;
import java.io.IOException;
import java.io.InputStream;
import java.lang.System.Logger.Level;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.jar.JarFile;
import java.util.stream.Stream;

/**
 * The classes of one {@code driverPath}, which see the JDK and nothing else. Pools with the same path
 * share a loader, because an embedded database lives in its driver's static fields.
 */
public final class DriverLoader extends URLClassLoader {
    private static final System.Logger LOG = System.getLogger(DriverLoader.class.getName());

    /** By real path. Its lock also guards each loader's count of users. */
    private static final Map<Path, DriverLoader> OPEN = new HashMap<>();

    static {
        registerAsParallelCapable();
    }

    private final Path path;
    private final Callable<?> deregistration;
    private int users;

    private DriverLoader(Path path, URL[] jars) {
        super("bucketpool-driver", jars, getPlatformClassLoader());
        this.path = path;
        this.deregistration = defineDeregistration();
    }

    /** The loader for a jar or a folder of jars. The caller must {@link #release} it. */
    public static DriverLoader acquire(Path given) {
        try {
            if (!Files.exists(given)) {
                throw Refusal.of("driverPath", given, "there is no such jar or folder");
            }
            Path path = given.toRealPath();
            URL[] jars = jars(path);
            synchronized (OPEN) {
                DriverLoader loader = OPEN.computeIfAbsent(path, key -> new DriverLoader(key, jars));
                loader.users++;
                return loader;
            }
        } catch (IOException e) {
            throw Refusal.of("driverPath", given, "it must be a readable jar or a folder of jars (" + e + ")");
        }
    }

    /** Adds a user, unless the last one has left. */
    public boolean retain() {
        synchronized (OPEN) {
            if (users == 0) {
                return false;
            }
            users++;
            return true;
        }
    }

    public void release() {
        synchronized (OPEN) {
            if (--users > 0) {
                return;
            }
            OPEN.remove(path);
        }
        try (DriverLoader closing = this) {
            closing.deregistration.call();
        } catch (Exception | LinkageError e) {
            LOG.log(Level.WARNING, "The drivers in " + path + " could not be unloaded", e);
        }
    }

    /**
     * DriverManager lets only a class that can see a driver deregister it, so one is defined in this loader. It is done
     * at the start, since by the time that the last connection closes, a server may have closed our own jar.
     */
    private Callable<?> defineDeregistration() {
        try (InputStream file = Deregistration.class.getResourceAsStream("Deregistration.class")) {
            byte[] code = Objects.requireNonNull(file).readAllBytes();
            var constructor = defineClass(Deregistration.class.getName(), code, 0, code.length)
                    .getDeclaredConstructor();
            constructor.setAccessible(true);
            return (Callable<?>) constructor.newInstance();
        } catch (IOException | ReflectiveOperationException e) {
            throw new LinkageError("Bucketpool's own jar is damaged", e);
        }
    }

    private static URL[] jars(Path path) throws IOException {
        List<Path> files = List.of(path);
        if (Files.isDirectory(path)) {
            try (Stream<Path> entries = Files.list(path)) {
                files = entries.filter(
                                file -> file.toString().toLowerCase(Locale.ROOT).endsWith(".jar"))
                        .sorted()
                        .toList();
            }
        }
        if (files.isEmpty()) {
            throw Refusal.of("driverPath", path, "the folder holds no jar");
        }
        List<URL> jars = new ArrayList<>();
        for (Path file : files) {
            // A class loader would skip a damaged jar in silence.
            new JarFile(file.toFile()).close();
            jars.add(file.toUri().toURL());
        }
        return jars.toArray(URL[]::new);
    }
}
