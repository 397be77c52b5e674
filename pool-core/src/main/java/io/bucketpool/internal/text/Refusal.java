package io.bucketpool.internal.text;

/** The one form in which a setting's value is refused. */
public final class Refusal {
    private Refusal() {}

    public static IllegalArgumentException of(String setting, Object value, String reason) {
        return new IllegalArgumentException(setting + "=" + SafeText.value(value) + " is refused: " + reason);
    }
}
