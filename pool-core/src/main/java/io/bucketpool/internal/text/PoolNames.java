package io.bucketpool.internal.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.HexFormat;
import java.util.regex.Pattern;

/**
 * The limit on a pool's name, and what each server's configuration calls a pool. Stored entries depend on these forms.
 */
public final class PoolNames {

    /** Payara allows few characters in a name, and reads a dot as a separator. */
    private static final Pattern NOT_FOR_PAYARA = Pattern.compile("^-|[^A-Za-z0-9_-]");

    private PoolNames() {}

    /** Returns the name, unless it is too long. */
    public static String check(String name) {
        if (name.length() > Shown.LONGEST_VALUE) {
            throw Refusal.of("poolName", name, "it must have at most " + Shown.LONGEST_VALUE + " characters");
        }
        return name;
    }

    /** The name of the pool's {@code resource-adapter} entry. */
    public static String inWildFly(String name) {
        return "bucketpool-" + URLEncoder.encode(name, UTF_8).replace("*", "%2A");
    }

    /** The name of the pool's {@code connector-connection-pool}. */
    public static String inPayara(String name) {
        return NOT_FOR_PAYARA
                .matcher(name)
                .replaceAll(odd -> HexFormat.of()
                        .withPrefix("_")
                        .withUpperCase()
                        .formatHex(odd.group().getBytes(UTF_8)));
    }
}
