package io.bucketpool.console.tab;

import io.bucketpool.internal.text.Times;
import java.util.List;

/** Turns a setting's value into what its field shows, and what was typed there into what the pool takes. */
record Units(String units) {
    private static final List<String> TIMES = List.of("d", "h", "min", "s");

    /** A time is in the largest unit that keeps it exact, so it can be typed back. */
    String show(Object value) {
        if (units.equals("ms") && value instanceof Long millis && millis != 0) {
            for (String unit : TIMES) {
                long length = Times.millis("1" + unit).orElseThrow();
                if (millis % length == 0) {
                    return millis / length + " " + unit;
                }
            }
            return millis + " ms";
        }
        return units.equals("%") ? value + "%" : value.toString();
    }

    /** As the value would print. Text that is no such value is left as it is, for the pool to refuse. */
    String read(String typed) {
        return switch (units) {
            case "ms" ->
                Times.millis(typed).stream().mapToObj(String::valueOf).findAny().orElse(typed);
            case "%" -> typed.replaceFirst("(?<=[0-9])\\h*%$", "");
            default -> typed;
        };
    }

    /** Whether it is a time without a unit, which the pool takes for milliseconds. */
    boolean isBare(String typed) {
        return units.equals("ms") && typed.matches("0*[1-9][0-9]*");
    }
}
