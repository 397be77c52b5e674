package io.bucketpool.jdbc.internal.driver;

import io.bucketpool.internal.text.Refusal;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.jdbc.internal.connect.JdbcSettings;
import io.bucketpool.jdbc.internal.credentials.Secrets;
import io.bucketpool.jdbc.internal.dialect.Dialects;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.sql.XADataSource;
import org.jspecify.annotations.Nullable;

/** Finds the driver, and makes the other classes that the settings name. Errors may hold secrets. */
public final class Drivers {
    private static final int MOST_BROKEN_PROVIDERS = 100;
    private final JdbcSettings.Source source;
    private final Secrets secrets;
    private final List<ClassLoader> loaders;

    public Drivers(JdbcSettings.Source source, Secrets secrets, @Nullable ClassLoader named) {
        this(source, secrets, named, Thread.currentThread().getContextClassLoader());
    }

    /** @param context where to look after the pool's own loader, if none is named */
    public Drivers(
            JdbcSettings.Source source, Secrets secrets, @Nullable ClassLoader named, @Nullable ClassLoader context) {
        this.source = source;
        this.secrets = secrets;
        this.loaders = named != null ? List.of(named) : usualLoaders(context);
    }

    /** Whether the user has set a property that starts so, in the URL or beside it, in any case and with any separators. */
    public static boolean isGiven(JdbcSettings.Source source, String property) {
        String given =
                source.url() + ";" + String.join("=;", source.driverProperties().keySet()) + "=";
        return Pattern.compile(DriverNames.letters(property) + "\\w*=")
                .matcher(DriverNames.letters(given))
                .find();
    }

    public Driver driver() {
        if (!Dialects.isPlain(source.url())) {
            registerAll();
        }
        String name = source.driverClass();
        if (name == null) {
            return discover();
        }
        Driver driver = instantiate("driverClass", name, Driver.class, loaders);
        if (!accepts(driver)) {
            throw urlRefusal(name + " does not accept it");
        }
        return driver;
    }

    /** The source, with each driver property as the driver spells it. A near miss, there or in the URL, is refused. */
    public JdbcSettings.Source spelledFor(Driver driver) {
        DriverVocabulary vocabulary = DriverVocabulary.of(driver, source.url());
        vocabulary.refuseNearMissesIn(source.url());
        Map<String, String> properties = vocabulary.names().spelled(source.driverProperties());
        return new JdbcSettings.Source(
                source.url(), source.driverPath(), source.driverModule(), source.driverClass(), null, properties);
    }

    /** In its URL, and in what has no setter, a data source may ignore the same slips as its driver. */
    public XADataSource xaDataSource(String name) {
        XADataSource dataSource = instantiate("xaDataSourceClass", name, XADataSource.class, loaders);
        Driver driver;
        try {
            driver = discover();
        } catch (IllegalArgumentException comesWithoutOne) {
            return dataSource;
        }
        DriverVocabulary vocabulary = DriverVocabulary.of(driver, source.url());
        vocabulary.refuseNearMissesIn(source.url());
        source.driverProperties().keySet().stream()
                .filter(property -> !XaSource.hasSetter(dataSource, property))
                .forEach(property -> vocabulary.names().refuseNearMiss(property, DriverNames.ENTRY));
        return dataSource;
    }

    /** It may be beside the driver, or beside the pool. */
    public Supplier<?> passwordSupplier(String name) {
        return instantiate(
                "passwordSupplier",
                name,
                Supplier.class,
                Stream.concat(
                                loaders.stream(),
                                usualLoaders(Thread.currentThread().getContextClassLoader()).stream())
                        .toList());
    }

    /** Our own loader comes first: in a server, a class from the caller's would pin that application. */
    private static List<ClassLoader> usualLoaders(@Nullable ClassLoader context) {
        return Stream.of(Drivers.class.getClassLoader(), context)
                .filter(Objects::nonNull)
                .distinct()
                .toList();
    }

    /** A wrapper asks {@link DriverManager} for the driver behind it, and a driver is there only once it has been loaded. */
    private void registerAll() {
        for (ClassLoader loader : loaders) {
            Iterator<Driver> drivers = ServiceLoader.load(Driver.class, loader).iterator();
            int broken = 0;
            while (broken < MOST_BROKEN_PROVIDERS) {
                try {
                    drivers.forEachRemaining(loaded -> {});
                    break;
                } catch (ServiceConfigurationError | LinkageError anotherDriversTrouble) {
                    broken++;
                }
            }
        }
    }

    private Driver discover() {
        int broken = 0;
        String hint = "";
        for (ClassLoader loader : loaders) {
            Iterator<Driver> drivers = ServiceLoader.load(Driver.class, loader).iterator();
            while (broken < MOST_BROKEN_PROVIDERS) {
                try {
                    if (!drivers.hasNext()) {
                        break;
                    }
                    Driver driver = drivers.next();
                    if (accepts(driver)) {
                        return driver;
                    }
                } catch (ServiceConfigurationError | LinkageError e) {
                    // Some other driver's trouble must not hide ours.
                    broken++;
                    hint = " (one driver failed to load: " + e + ")";
                }
            }
        }
        Stream<Driver> registered =
                source.driverPath() == null && source.driverModule() == null ? DriverManager.drivers() : Stream.empty();
        String reason =
                "no driver " + place() + " accepts it; check it, or set driverPath, driverModule or driverClass" + hint;
        return registered.filter(this::accepts).findFirst().orElseThrow(() -> urlRefusal(reason));
    }

    /** PostgreSQL's driver logs the whole of a URL that it refuses. */
    private boolean accepts(Driver driver) {
        try {
            return driver.acceptsURL(source.urlWithoutCredentials());
        } catch (SQLException e) {
            throw urlRefusal(e.toString());
        }
    }

    private <T> T instantiate(String setting, String name, Class<T> type, List<ClassLoader> places) {
        for (ClassLoader loader : places) {
            try {
                Class<?> found = Class.forName(name, false, loader);
                if (!type.isAssignableFrom(found)) {
                    throw Refusal.of(setting, name, "it must implement " + type.getName());
                }
                return type.cast(found.getConstructor().newInstance());
            } catch (ClassNotFoundException notInThisLoader) {
                // The next loader may have it.
            } catch (ReflectiveOperationException | LinkageError e) {
                throw Refusal.of(
                        setting, name, "it cannot be created (" + Objects.requireNonNullElse(e.getCause(), e) + ")");
            }
        }
        throw Refusal.of(setting, name, "there is no such class " + place());
    }

    /** A refusal cuts and escapes its value, after which a secret in it could no longer be found. */
    private IllegalArgumentException urlRefusal(String reason) {
        return Refusal.of("url", secrets.scrub(source.url()), reason);
    }

    private String place() {
        if (source.driverModule() != null) {
            return "in module " + SafeText.value(source.driverModule());
        }
        return source.driverPath() == null ? "on the class path" : "in " + source.driverPath();
    }
}
