package io.bucketpool;

import io.bucketpool.internal.settings.CallerLimits;
import io.bucketpool.internal.text.Refusal;
import io.bucketpool.internal.text.Times;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/**
 * The values that one {@link Setting} takes, whether it is live, and its default. An entry of the table starts with a
 * kind, as in {@code count(1, 100)}, and ends with {@link #live}, {@link #fixed} or {@link #unset}.
 *
 * @param spelling turns what was typed into its usual spelling, or refuses it
 * @param initial the default, as it would be typed; empty if there is none
 * @param shownDefault the default as the manual gives it
 */
record SettingRule(
        SettingKind kind,
        long min,
        long max,
        List<String> choices,
        UnaryOperator<String> spelling,
        boolean isLive,
        String initial,
        String shownDefault) {

    /** Ten years: as good as for ever, and safe to add to a time in nanoseconds. */
    private static final long MAX_MILLIS = 315_360_000_000L;

    private static final Pattern WHOLE_NUMBER = Pattern.compile("[+-]?[0-9]{1,18}");

    private SettingRule(SettingKind kind, long min, long max, String... choices) {
        this(kind, min, max, List.of(choices), UnaryOperator.identity(), false, "", "none");
    }

    static SettingRule count(int min, int max) {
        return new SettingRule(SettingKind.COUNT, min, max);
    }

    static SettingRule duration(long minMillis) {
        return new SettingRule(SettingKind.DURATION, minMillis, MAX_MILLIS);
    }

    static SettingRule onOff() {
        return new SettingRule(SettingKind.SWITCH, 0, 0, "true", "false");
    }

    static SettingRule choice(String... words) {
        return new SettingRule(SettingKind.CHOICE, 0, 0, words);
    }

    static SettingRule limits() {
        return new SettingRule(SettingKind.LIMITS, 0, 0)
                .spelledBy(typed -> CallerLimits.parse(typed).toString());
    }

    static SettingRule text() {
        return new SettingRule(SettingKind.TEXT, 0, 0);
    }

    static SettingRule file() {
        return new SettingRule(SettingKind.FILE, 0, 0);
    }

    static SettingRule secret() {
        return new SettingRule(SettingKind.SECRET, 0, 0);
    }

    /** JDBC's levels of isolation, by name or by number. */
    static SettingRule isolation() {
        return choice("READ_UNCOMMITTED", "READ_COMMITTED", "REPEATABLE_READ", "SERIALIZABLE")
                .spelledBy(typed -> {
                    String level = typed.toUpperCase(Locale.ROOT)
                            .replaceAll("[- ]+", "_")
                            .replaceFirst("^TRANSACTION_", "");
                    return switch (level) {
                        case "1" -> "READ_UNCOMMITTED";
                        case "2" -> "READ_COMMITTED";
                        case "4" -> "REPEATABLE_READ";
                        case "8" -> "SERIALIZABLE";
                        default -> level;
                    };
                });
    }

    /** For a value with a syntax of its own. The function refuses one by throwing a {@link Refusal}. */
    SettingRule spelledBy(UnaryOperator<String> usual) {
        return new SettingRule(kind, min, max, choices, usual, isLive, initial, shownDefault);
    }

    /** Can be changed while the pool runs, and has this default. */
    SettingRule live(String value) {
        if (kind == SettingKind.TEXT || kind == SettingKind.FILE || kind == SettingKind.SECRET) {
            throw new IllegalStateException(
                    "Free text cannot be live, since JMX could then choose a host, a file or SQL");
        }
        return new SettingRule(kind, min, max, choices, spelling, true, value, "`" + value + "`");
    }

    /** Cannot be changed while the pool runs, and has this default. */
    SettingRule fixed(String value) {
        return new SettingRule(kind, min, max, choices, spelling, false, value, "`" + value + "`");
    }

    /** Cannot be changed while the pool runs, and has no value unless it is given. The words say what holds then. */
    SettingRule unset(String otherwise) {
        return new SettingRule(kind, min, max, choices, spelling, false, "", otherwise);
    }

    Object parse(String key, String text) {
        String typed = kind == SettingKind.SECRET ? text : text.strip();
        String usual = spelling.apply(typed);
        Optional<?> value = switch (kind) {
            case COUNT -> number(usual).map(Long::intValue);
            case DURATION -> number(usual);
            case SWITCH -> word(usual).map(Boolean::valueOf);
            case CHOICE -> word(usual);
            case FILE -> Optional.of(path(key, usual));
            case LIMITS, TEXT, SECRET -> Optional.of(usual);
        };
        return value.orElseThrow(() -> Refusal.of(key, typed, "it must be " + allowed()));
    }

    String allowed() {
        String range = " from " + min + " to " + max;
        int last = choices.size() - 1;
        return switch (kind) {
            case COUNT -> "a whole number" + range;
            case DURATION -> "a whole number of milliseconds" + range + ", or a time such as " + Times.EXAMPLES;
            case SWITCH, CHOICE -> String.join(", ", choices.subList(0, last)) + " or " + choices.get(last);
            case LIMITS -> CallerLimits.ALLOWED;
            case FILE -> "a path";
            case TEXT, SECRET -> "text";
        };
    }

    private Optional<Long> number(String text) {
        OptionalLong number = WHOLE_NUMBER.matcher(text).matches()
                ? OptionalLong.of(Long.parseLong(text))
                : kind == SettingKind.DURATION ? Times.millis(text) : OptionalLong.empty();
        return number.stream()
                .filter(found -> found >= min && found <= max)
                .boxed()
                .findAny();
    }

    private Optional<String> word(String text) {
        return choices.stream().filter(text::equalsIgnoreCase).findAny();
    }

    private static Path path(String key, String text) {
        try {
            return Path.of(text).toAbsolutePath();
        } catch (InvalidPathException e) {
            throw Refusal.of(key, text, "it must be a path (" + e.getReason() + ")");
        }
    }
}
