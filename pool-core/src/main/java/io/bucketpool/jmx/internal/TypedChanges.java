package io.bucketpool.jmx.internal;

import io.bucketpool.Setting;
import io.bucketpool.SettingKind;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.internal.text.Times;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads {@code name=value} pairs as people type them.
 *
 * <p>Any of the text may be a secret typed in the wrong place, separators and all. So a message
 * repeats only names and the values of live settings, and reading stops at the first other name.
 */
final class TypedChanges {
    private static final Pattern SEPARATORS = Pattern.compile("(?U)[\\s,;\\uFEFF]*+");
    private static final Pattern NAME = Pattern.compile("(?U)([^\\s,;:=]++)\\s*+(=?)");

    /** A word that is followed by {@code =} is the next name. A unit may stand apart from its number. */
    private static final Pattern VALUE =
            Pattern.compile("(?U)\\s*+([^\\s,;=]++(?:\\h++" + Times.UNIT + "(?![^\\s,;]))?)(?!\\s*=)");

    private static final String LIMIT = "[^\\s,;=]+?\\h*+:\\h*+[0-9]++(?![^\\s,;])";

    /** What separates limits also separates settings, so this goes on only while what follows has the form of a limit. */
    private static final Pattern LIMITS =
            Pattern.compile("(?U)\\s*+(" + LIMIT + "(?:\\h*+[,;\\r\\n][\\s,;]*+" + LIMIT + ")*+)");

    private final Matcher matcher;
    private final Map<String, String> changes = new LinkedHashMap<>();
    private String otherwise = "The changes are refused: write them as name=value, such as bucketSize=10, minBuckets=2";

    private TypedChanges(String text) {
        matcher = SEPARATORS.matcher(text);
    }

    /** The values by key, in the order typed. A name that is no live setting is left for the pool to refuse. */
    static Map<String, String> parse(String text) {
        return new TypedChanges(text).readAll();
    }

    static void putOnce(Map<String, String> changes, Setting setting, String value) {
        if (changes.put(setting.key(), value) != null) {
            throw new IllegalArgumentException(setting.key() + " is refused: it is given twice");
        }
    }

    private Map<String, String> readAll() {
        skip(SEPARATORS);
        boolean more = true;
        while (more) {
            more = readPair() && matcher.regionStart() < matcher.regionEnd();
        }
        return changes;
    }

    /** Returns false if the name is not that of a live setting. */
    private boolean readPair() {
        if (!matcher.usePattern(NAME).lookingAt()) {
            throw new IllegalArgumentException(otherwise);
        }
        String name = matcher.group(1);
        boolean assigned = !matcher.group(2).isEmpty();
        Optional<Setting> live = SettingAttributes.byKey(name).or(() -> SettingAttributes.byName(name));
        if (live.isEmpty()) {
            if (!assigned) {
                throw new IllegalArgumentException(otherwise);
            }
            changes.put(name, "");
            return false;
        }
        Setting setting = live.get();
        skip(NAME);
        Pattern form = setting.kind() == SettingKind.LIMITS
                        && matcher.usePattern(LIMITS).lookingAt()
                ? LIMITS
                : VALUE;
        if (!assigned || !matcher.usePattern(form).lookingAt()) {
            throw new IllegalArgumentException(
                    setting.key() + " is refused: it must be followed by = and " + setting.allowed());
        }
        String value = matcher.group(1);
        putOnce(changes, setting, value);
        otherwise = setting.key() + "=" + SafeText.value(value)
                + " is refused: what follows it is not name=value, and its value must be " + setting.allowed();
        skip(form);
        skip(SEPARATORS);
        return true;
    }

    private void skip(Pattern pattern) {
        if (matcher.usePattern(pattern).lookingAt()) {
            matcher.region(matcher.end(), matcher.regionEnd());
        }
    }
}
