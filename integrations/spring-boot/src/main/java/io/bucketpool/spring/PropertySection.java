package io.bucketpool.spring;

import io.bucketpool.jdbc.internal.connect.DriverProperties;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.PlaceholdersResolver;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName.Form;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.env.Environment;

/**
 * The properties below one prefix. It remembers which have been asked for.
 *
 * <p>Names are compared by their letters alone. An environment variable has an underscore for a dot and may have one for a
 * dash, and Spring's own binder finds only some of the mixtures.
 */
final class PropertySection {
    /** @param rest the parts of the name after the prefix */
    private record Entry(ConfigurationPropertySource source, ConfigurationPropertyName name, List<String> rest) {}

    private final Iterable<ConfigurationPropertySource> sources;
    private final PlaceholdersResolver placeholders;
    private final String prefix;
    /** Those that take precedence come first. */
    private final List<Entry> entries = new ArrayList<>();

    private final Set<Entry> read = new HashSet<>();

    PropertySection(Environment environment, String prefix) {
        this(
                ConfigurationPropertySources.get(environment),
                new PropertySourcesPlaceholdersResolver(environment),
                prefix);
    }

    PropertySection(Iterable<ConfigurationPropertySource> sources, PlaceholdersResolver placeholders, String prefix) {
        this.sources = sources;
        this.placeholders = placeholders;
        this.prefix = prefix;
        for (ConfigurationPropertySource source : sources) {
            if (source instanceof IterableConfigurationPropertySource names) {
                names.forEach(name -> after(prefix, parts(name))
                        .filter(rest -> !rest.isEmpty())
                        .ifPresent(rest -> entries.add(new Entry(source, name, rest))));
            }
        }
    }

    <T> Optional<T> get(String name, Class<T> type) {
        List<Entry> given = entries.stream()
                .filter(entry -> after(name, entry.rest()).filter(List::isEmpty).isPresent())
                .toList();
        read.addAll(given);
        ConfigurationPropertyName usual = ConfigurationPropertyName.of(path(name));
        for (ConfigurationPropertySource source : sources) {
            // Some sources cannot list their names.
            ConfigurationPropertyName spelled = given.stream()
                    .filter(entry -> entry.source().equals(source))
                    .map(Entry::name)
                    .findFirst()
                    .orElse(usual);
            if (source.getConfigurationProperty(spelled) != null) {
                return bind(source, spelled, type);
            }
        }
        return Optional.empty();
    }

    /** A text, or a list whose items are joined to one. As with any list, the first source that has it gives all of it. */
    Optional<String> list(String name, String separator) {
        Optional<String> text = get(name, String.class);
        List<Entry> given = entries.stream()
                .filter(entry -> after(name, entry.rest())
                        .filter(index -> String.join(".", index).matches("\\d{0,9}"))
                        .isPresent())
                .toList();
        read.addAll(given);
        if (given.isEmpty() || index(given.get(0)) < 0) {
            return text;
        }
        return Optional.of(given.stream()
                .filter(entry -> entry.source().equals(given.get(0).source()))
                .sorted(Comparator.comparingInt(PropertySection::index))
                .map(this::text)
                .collect(Collectors.joining(separator)));
    }

    /** A blank value, as an unset placeholder leaves, counts as none. */
    boolean has(String name) {
        return get(name, String.class).filter(text -> !text.isBlank()).isPresent();
    }

    /** A driver's properties. Each may have a key of its own below the name, or be in a text that is the name's value. */
    Map<String, String> driverProperties(String name) {
        Map<String, String> text =
                DriverProperties.parse(get(name, String.class).orElse(""));
        Map<String, String> properties = new LinkedHashMap<>();
        for (Entry entry : entries) {
            after(name, entry.rest()).ifPresent(key -> {
                read.add(entry);
                DriverPropertyMerge.addAbsent(
                        properties, key.isEmpty() ? text : Map.of(String.join(".", key), text(entry)));
            });
        }
        DriverPropertyMerge.addAbsent(properties, text);
        return properties;
    }

    /** Leaves these names, and all below them, to another reader. */
    void skip(String... names) {
        for (String name : names) {
            entries.stream()
                    .filter(entry -> after(name, entry.rest()).isPresent())
                    .forEach(read::add);
        }
    }

    /** The names that are given and were never asked for, as they were written. */
    List<String> unread() {
        return entries.stream()
                .filter(entry -> !read.contains(entry))
                .map(entry -> String.join(".", entry.rest()))
                .distinct()
                .sorted()
                .toList();
    }

    String path(String name) {
        return prefix + "." + name.replaceAll("(?<=[a-z])(?=[A-Z])", "-").toLowerCase(Locale.ROOT);
    }

    static String letters(String name) {
        return name.replaceAll("[-_.]", "").toLowerCase(Locale.ROOT);
    }

    private String text(Entry entry) {
        return bind(entry.source(), entry.name(), String.class).orElse("");
    }

    private <T> Optional<T> bind(ConfigurationPropertySource source, ConfigurationPropertyName name, Class<T> type) {
        return Optional.ofNullable(new Binder(List.of(source), placeholders)
                .bind(name, Bindable.of(type))
                .orElse(null));
    }

    /** -1 unless it is an item of a list. */
    private static int index(Entry entry) {
        String last = entry.rest().get(entry.rest().size() - 1);
        return last.matches("\\d+") ? Integer.parseInt(last) : -1;
    }

    private static List<String> parts(ConfigurationPropertyName name) {
        return IntStream.range(0, name.getNumberOfElements())
                .mapToObj(i -> name.getElement(i, Form.ORIGINAL))
                .toList();
    }

    /** The parts that follow those which spell the start, if some do. */
    private static Optional<List<String>> after(String start, List<String> parts) {
        String wanted = letters(start);
        String spelled = "";
        for (int i = 0; i < parts.size() && wanted.startsWith(spelled); i++) {
            spelled += letters(parts.get(i));
            if (spelled.equals(wanted)) {
                return Optional.of(parts.subList(i + 1, parts.size()));
            }
        }
        return Optional.empty();
    }
}
