package io.bucketpool.console.remote;

import java.time.Duration;
import java.util.Locale;

/** Numbers and other people's text, fit to be read at a glance. */
public final class Words {
    private Words() {}

    /** Such as {@code 850 ms}, {@code 12 s}, {@code 4 min 5 s} or {@code 2 h 10 min}. */
    public static String duration(long millis) {
        Duration time = Duration.ofMillis(millis);
        if (time.toSeconds() == 0) {
            return millis + " ms";
        } else if (time.toMinutes() == 0) {
            return time.toSeconds() + " s";
        } else if (time.toHours() == 0) {
            return time.toMinutes() + " min " + time.toSecondsPart() + " s";
        }
        return time.toHours() + " h " + time.toMinutesPart() + " min";
    }

    public static String micros(long micros) {
        return micros > 0 && micros < 1_000
                ? String.format(Locale.ROOT, "%.2f ms", micros / 1_000.0)
                : duration(micros / 1_000);
    }

    public static String count(long count, String noun) {
        return count + " " + noun + (count == 1 ? "" : "s");
    }
}
