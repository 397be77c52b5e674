package io.bucketpool.internal.text;

import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** Counts and times, fit to be read at a glance. */
public final class Words {
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("HH:mm:ss");
    private static final DateTimeFormatter DATE_AND_TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss");

    private Words() {}

    public static String time(long epochMillis) {
        return TIME.format(Instant.ofEpochMilli(epochMillis).atZone(ZoneId.systemDefault()));
    }

    public static String dateAndTime(long epochMillis) {
        return DATE_AND_TIME.format(Instant.ofEpochMilli(epochMillis).atZone(ZoneId.systemDefault()));
    }

    public static String micros(long micros) {
        return micros > 0 && micros < 1_000
                ? String.format(Locale.ROOT, "%.2f ms", micros / 1_000.0)
                : Times.words(micros / 1_000);
    }

    /** As one word of a command that an operator may copy. */
    public static String forAShell(String word) {
        return word.matches("\\w[\\w.-]*") ? word : "'" + word.replace("'", "'\\''") + "'";
    }

    public static String count(long count, String noun) {
        return count + " " + noun + (count == 1 ? "" : "s");
    }
}
