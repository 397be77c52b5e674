package io.bucketpool.internal.install;

import static java.util.stream.Collectors.joining;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The settings that may hold a secret, as one text such as {@code |url=jdbc:h2:mem:|user=sa|password=secret}.
 *
 * <p>Under WildFly's role-based access, any role can read a definition's config properties, and can have their expressions
 * resolved. Its {@code recovery-password} is guarded as a datasource's password is, and the adapter has no other use for
 * it. So this text goes there, and the config property {@link #POINTER} tells the adapter which definition is its own.
 */
public final class ProtectedSettings {
    public static final String POINTER = "protectedSettings";

    /** In the order of the text. The password is last, so that it may hold anything. */
    public static final List<String> NAMES =
            List.of("url", "user", "credentialReference", "driverProperties", "password");

    private static final Pattern TEXT = Pattern.compile(
            NAMES.stream().map(name -> "(?:\\|" + name + "=(.*?))?").collect(joining()), Pattern.DOTALL);
    private static final Pattern SEPARATOR = Pattern.compile("\\|(" + String.join("|", NAMES) + ")=");
    private static final Pattern EXPRESSION = Pattern.compile("(?s)\\$\\{.*}");
    private static final Pattern ENCRYPTED = Pattern.compile("\\$\\{\\w+::[^{}]*}");
    private static final Pattern WITHOUT_DEFAULT = Pattern.compile("(?<!\\$)\\$\\{([^${}:]+)}");
    private static final Pattern NO_VALUE = Pattern.compile(":?<no value for ([^>]*)>");

    /** WildFly stores the text as an XML attribute, and would read a line break or a tab back as a space. */
    private static final Pattern CONTROL = Pattern.compile("[\\x00-\\x1F]");

    private static final Pattern SPELLED_CONTROL = Pattern.compile("<character ([0-9]{1,2})>");

    private ProtectedSettings() {}

    /**
     * Takes the protected settings out of these, and returns their text.
     *
     * <p>WildFly quotes a whole attribute when it cannot resolve an expression in it: in its log if a variable is not set,
     * and to any role that asks it to resolve an encrypted one. So each variable gets a default that {@link #resolved}
     * refuses, and a setting whose secret is encrypted stays where it is.
     */
    public static String takeFrom(Map<String, String> settings) {
        Map<String, String> taken = new LinkedHashMap<>();
        for (String name : NAMES) {
            String value = settings.getOrDefault(name, "");
            boolean isPassword = name.equals("password");
            Matcher encrypted = ENCRYPTED.matcher(value);
            if (value.isEmpty() || (isPassword ? encrypted.matches() : encrypted.find())) {
                continue;
            }
            Matcher separator = SEPARATOR.matcher(value);
            if (!isPassword && separator.find()) {
                throw new IllegalArgumentException(
                        name + " is refused: on WildFly it cannot contain " + separator.group());
            }
            taken.put(name, value);
            settings.remove(name);
        }
        if (isExpression(join(taken))) {
            taken.replaceAll((name, value) -> isExpression(value)
                    ? WITHOUT_DEFAULT.matcher(value).replaceAll("\\${$1:<no value for $1>}")
                    : value.replace("$", "$$"));
        }
        return CONTROL.matcher(join(taken))
                .replaceAll(found -> "<character " + (int) found.group().charAt(0) + ">");
    }

    /** The settings as they were given to {@link #takeFrom}, from the text as the configuration has it. */
    public static Map<String, String> written(String text) {
        Map<String, String> settings = split(text);
        if (isExpression(text)) {
            settings.replaceAll((name, value) ->
                    isExpression(value) ? NO_VALUE.matcher(value).replaceAll("") : value.replace("$$", "$"));
        }
        return settings;
    }

    /** The settings, from the text as the server has resolved it. */
    public static Map<String, String> resolved(String text) {
        List<String> unset =
                NO_VALUE.matcher(text).results().map(found -> found.group(1)).toList();
        if (!unset.isEmpty()) {
            throw new IllegalArgumentException("The server has no value for the expressions " + unset);
        }
        return split(text);
    }

    private static Map<String, String> split(String text) {
        Matcher parts = TEXT.matcher(SPELLED_CONTROL
                .matcher(text)
                .replaceAll(found -> Matcher.quoteReplacement(Character.toString(Integer.parseInt(found.group(1))))));
        if (!parts.matches()) {
            throw new IllegalArgumentException(
                    "The definition's recovery-password does not hold the pool's settings. Install the pool again");
        }
        Map<String, String> settings = new LinkedHashMap<>();
        for (int i = 0; i < NAMES.size(); i++) {
            if (parts.group(i + 1) != null) {
                settings.put(NAMES.get(i), parts.group(i + 1));
            }
        }
        return settings;
    }

    private static String join(Map<String, String> settings) {
        return settings.entrySet().stream()
                .map(setting -> "|" + setting.getKey() + "=" + setting.getValue())
                .collect(joining());
    }

    private static boolean isExpression(String text) {
        return EXPRESSION.matcher(text).find();
    }
}
