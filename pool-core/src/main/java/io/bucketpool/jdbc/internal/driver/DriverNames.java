package io.bucketpool.jdbc.internal.driver;

import io.bucketpool.internal.text.SafeText;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Checks the names of a driver's properties. A driver ignores a name that it does not know, so {@code sslmod=require}
 * would connect in plain text. A name that is like none of the driver's passes, since a plugin may read it.
 *
 * @param exact the names that the driver takes only as they are written here
 * @param anyCase those that it takes in any case
 */
record DriverNames(List<String> exact, List<String> anyCase) {
    static final String ENTRY = "driverProperties entry ";

    /** A shorter name is a near miss only if it is one slip away. */
    private static final int SHORTEST_WITH_TWO_SLIPS = 8;

    /**
     * The properties under the names that the driver takes. Their case may differ, as on the driver's own data source, and
     * so may their dots, which is how Spring reads the underscores of an environment variable.
     */
    Map<String, String> spelled(Map<String, String> properties) {
        Map<String, String> spelled = new TreeMap<>();
        properties.forEach((given, value) -> {
            String name = takes(given)
                    ? given
                    : all().filter(known -> isSpellingOf(given, known))
                            .findFirst()
                            .orElse(given);
            refuseNearMiss(name, ENTRY);
            if (spelled.put(name, value) != null) {
                throw new IllegalArgumentException(
                        "driverProperties is refused: it has " + SafeText.value(name) + " in two spellings");
            }
        });
        return spelled;
    }

    /** @param place the words before the name in the message, which never has a value */
    void refuseNearMiss(String name, String place) {
        if (!takes(name)) {
            likely(name).ifPresent(known -> {
                throw new IllegalArgumentException(place + SafeText.value(name)
                        + " is refused: the driver has no such property; the nearest name is " + known);
            });
        }
    }

    /** The known name that this one misses by its case, its separators, or a slip or two. */
    private Optional<String> likely(String name) {
        String typed = letters(name);
        int most = typed.length() < SHORTEST_WITH_TWO_SLIPS ? 1 : 2;
        return IntStream.rangeClosed(0, most)
                .boxed()
                .flatMap(slips -> all().filter(candidate -> isWithin(slips, typed, letters(candidate))))
                .findFirst();
    }

    private boolean takes(String name) {
        // Drivers read the passwords of further factors without listing them.
        return exact.contains(name)
                || name.matches("password[0-9]+")
                || anyCase.stream().anyMatch(name::equalsIgnoreCase);
    }

    private Stream<String> all() {
        return Stream.concat(exact.stream(), anyCase.stream());
    }

    private static boolean isSpellingOf(String given, String known) {
        return given.equalsIgnoreCase(known) || given.replace(".", "").equalsIgnoreCase(letters(known));
    }

    /** A slip is a letter that is added, left out or changed, or two neighbours that have changed places. */
    private static boolean isWithin(int slips, String typed, String known) {
        int same = Arrays.mismatch(typed.toCharArray(), known.toCharArray());
        if (same < 0 || same == typed.length() || same == known.length() || slips == 0) {
            return same < 0 || (slips > 0 && Math.abs(typed.length() - known.length()) <= slips);
        }
        String one = typed.substring(same);
        String other = known.substring(same);
        boolean swapped = one.indexOf(other.charAt(0)) == 1 && other.indexOf(one.charAt(0)) == 1;
        return isWithin(slips - 1, one.substring(1), other)
                || isWithin(slips - 1, one, other.substring(1))
                || isWithin(slips - 1, one.substring(1), other.substring(1))
                || (swapped && isWithin(slips - 1, one.substring(2), other.substring(2)));
    }

    static String letters(String name) {
        return name.toLowerCase(Locale.ROOT).replaceAll("[-_.$ ]", "");
    }
}
