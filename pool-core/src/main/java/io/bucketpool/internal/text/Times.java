package io.bucketpool.internal.text;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Times as people type and read them, such as {@code 500ms}, {@code 30s}, {@code 1.5m} or {@code 1 h}. */
public final class Times {
    /** What may follow a number. */
    public static final String UNIT = "(?i:ms|s|sec|m|min|h|d)";

    public static final String EXAMPLES = "500ms, 30s, 5m or 1h";

    private static final Pattern TIME = Pattern.compile("([+-]?[0-9]{1,18}(?:\\.[0-9]{1,9})?)\\h*(" + UNIT + ")");

    private Times() {}

    /** The milliseconds in a number with a unit. Nothing if the text is no such thing, or they are not whole. */
    public static OptionalLong millis(String text) {
        Matcher time = TIME.matcher(text.strip());
        if (!time.matches()) {
            return OptionalLong.empty();
        }
        long unit = switch (time.group(2).toLowerCase(Locale.ROOT)) {
            case "ms" -> 1;
            case "s", "sec" -> 1_000;
            case "m", "min" -> 60_000;
            case "h" -> 3_600_000;
            default -> 86_400_000;
        };
        try {
            return OptionalLong.of(new BigDecimal(time.group(1))
                    .multiply(BigDecimal.valueOf(unit))
                    .longValueExact());
        } catch (ArithmeticException fractionOrTooLarge) {
            return OptionalLong.empty();
        }
    }

    /** Such as {@code 850 ms}, {@code 1.5 s}, {@code 12 s}, {@code 4 min 5 s}, {@code 2 h} or {@code 7 d}. It rounds down. */
    public static String words(long millis) {
        Duration time = Duration.ofMillis(millis);
        if (time.toSeconds() == 0) {
            return millis + " ms";
        } else if (time.toMinutes() == 0) {
            int tenths = time.toSeconds() < 10 ? time.toMillisPart() / 100 : 0;
            return time.toSeconds() + (tenths == 0 ? "" : "." + tenths) + " s";
        } else if (time.toHours() == 0) {
            return time.toMinutes() + " min" + (time.toSecondsPart() == 0 ? "" : " " + time.toSecondsPart() + " s");
        } else if (time.toDays() < 2) {
            return time.toHours() + " h" + (time.toMinutesPart() == 0 ? "" : " " + time.toMinutesPart() + " min");
        }
        return time.toDays() + " d" + (time.toHoursPart() == 0 ? "" : " " + time.toHoursPart() + " h");
    }

    /** A timeout as drivers take it: rounded up, since zero would mean none, and still an int in milliseconds. */
    public static int seconds(Duration timeout) {
        return (int) Math.min(timeout.plusMillis(999).toSeconds(), Integer.MAX_VALUE / 1_000);
    }
}
