package io.bucketpool.internal.text;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Times as people type them, such as {@code 500ms}, {@code 30s}, {@code 1.5m} or {@code 1 h}. */
public final class Times {
    /** What may follow a number. */
    public static final String UNIT = "(?i:ms|s|sec|m|min|h)";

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
            default -> 3_600_000;
        };
        try {
            return OptionalLong.of(new BigDecimal(time.group(1))
                    .multiply(BigDecimal.valueOf(unit))
                    .longValueExact());
        } catch (ArithmeticException fractionOrTooLarge) {
            return OptionalLong.empty();
        }
    }
}
