package io.bucketpool.jdbc.internal.connect;

import io.bucketpool.internal.text.Refusal;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The values of the setting {@code sessionReset}: which sessions are made as new on return. */
public enum SessionReset {
    /** Those that the borrower may have changed. */
    AUTO,
    /** Every one that was used. */
    ALWAYS,
    NEVER;

    static SessionReset parse(@Nullable String text) {
        return text == null
                ? AUTO
                : Arrays.stream(values())
                        .filter(value -> value.name().equalsIgnoreCase(text))
                        .findAny()
                        .orElseThrow(() -> Refusal.of("sessionReset", text, "it must be auto, always or never"));
    }
}
