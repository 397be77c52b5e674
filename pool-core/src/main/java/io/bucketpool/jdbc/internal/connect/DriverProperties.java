package io.bucketpool.jdbc.internal.connect;

import static java.util.stream.Collectors.joining;

import io.bucketpool.internal.text.SafeText;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads and writes the text of {@code driverProperties}. An entry is {@code name=value}, or {@code name:"value"} for a value
 * with line breaks or outer spaces. Quotes and backslashes after {@code =} stand for themselves, as stored texts expect.
 */
public final class DriverProperties {
    private static final Pattern QUOTED_START = Pattern.compile("([^=;\"\r\n]+):\"");
    private static final Pattern QUOTED_REST = Pattern.compile("(?s)((?:[^\"\\\\]++|\\\\.)*+)\"[ \t]*(?=[;\r\n]|\\z)");
    private static final Pattern SEPARATOR = Pattern.compile("(?<!\\\\);|[\r\n]|\\z");
    private static final Pattern NAME = Pattern.compile("[^=;\"\r\n]+");

    private static final String SPECIAL = "\\\"\n\r\t";
    private static final String SPELLED = "\\\"nrt";
    private static final Pattern TO_ESCAPE = Pattern.compile("[\\\\\"\n\r\t]");
    private static final Pattern ESCAPE = Pattern.compile("\\\\([\\\\\"nrt])");

    private final String text;
    private final Map<String, String> properties = new TreeMap<>();

    private DriverProperties(String text) {
        this.text = text;
    }

    /** An error gives an entry's number and not its text, which could be part of a password. */
    public static Map<String, String> parse(String text) {
        DriverProperties reader = new DriverProperties(text);
        int at = 0;
        while (at < text.length()) {
            Matcher quoted = reader.from(at, QUOTED_START);
            at = 1 + (quoted.lookingAt() ? reader.readQuoted(quoted.group(1), quoted.end()) : reader.readPlain(at));
        }
        return reader.properties;
    }

    /** One line, from which {@link #parse} gives back exactly these. */
    public static String format(Map<String, String> properties) {
        return properties.entrySet().stream()
                .map(property -> entry(property.getKey(), property.getValue()))
                .collect(joining(";"));
    }

    public static boolean needsQuotes(String value) {
        return !value.equals(value.strip()) || value.chars().anyMatch(letter -> "\n\r\t".indexOf(letter) >= 0);
    }

    private static String entry(String name, String value) {
        if (!NAME.matcher(name).matches() || needsQuotes(name)) {
            throw new IllegalArgumentException("The driver property " + SafeText.value(name)
                    + " is refused: a name cannot be empty, or have =, ;, a quote, a line break or outer spaces");
        }
        if (needsQuotes(value)) {
            return name + ":\""
                    + TO_ESCAPE.matcher(value).replaceAll(found -> "\\\\" + swap(found.group(), SPECIAL, SPELLED))
                    + "\"";
        }
        // The space keeps a last backslash from escaping the separator.
        return name + "=" + value.replace(";", "\\;") + (value.endsWith("\\") ? " " : "");
    }

    private int readQuoted(String name, int start) {
        Matcher rest = from(start, QUOTED_REST);
        if (!rest.lookingAt()) {
            throw refusal("does not end with its closing quote; write \\\" for a quote in the value");
        }
        put(name, ESCAPE.matcher(rest.group(1)).replaceAll(found -> swap(found.group(1), SPELLED, SPECIAL)));
        return rest.end();
    }

    private int readPlain(int start) {
        Matcher separator = from(start, SEPARATOR);
        int end = separator.find() ? separator.start() : text.length();
        String entry = text.substring(start, end);
        if (!entry.isBlank()) {
            String[] pair = entry.replace("\\;", ";").split("=", 2);
            put(pair.length < 2 ? "" : pair[0], pair[pair.length - 1].strip());
        }
        return end;
    }

    private void put(String name, String value) {
        if (name.isBlank()) {
            throw refusal("is not name=value; separate entries with ; or line breaks, write \\; for a ; in a value,"
                    + " and name:\"value\" for a value of several lines");
        }
        if (properties.putIfAbsent(name.strip(), value) != null) {
            throw refusal("repeats the name " + SafeText.value(name.strip()));
        }
    }

    private Matcher from(int start, Pattern pattern) {
        return pattern.matcher(text).region(start, text.length());
    }

    private IllegalArgumentException refusal(String reason) {
        return new IllegalArgumentException(
                "driverProperties is refused: entry " + (properties.size() + 1) + " " + reason);
    }

    private static String swap(String letter, String these, String forThese) {
        return Matcher.quoteReplacement(String.valueOf(forThese.charAt(these.indexOf(letter))));
    }
}
