package io.bucketpool.internal.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.HexFormat;
import java.util.UUID;
import java.util.regex.Pattern;

/**
 * The limit on a pool's name, and what each server's configuration calls a pool. Stored entries depend on these forms.
 */
public final class PoolNames {

    /** Payara allows few characters in a name, and reads a dot as a separator. */
    private static final Pattern NOT_FOR_PAYARA = Pattern.compile("^-|[^A-Za-z0-9_-]");

    private static final int LONGEST_FILE_NAME = 200;

    private PoolNames() {}

    /** Returns the name, unless it is too long. */
    public static String check(String name) {
        if (name.length() > SafeText.LONGEST_VALUE) {
            throw Refusal.of("poolName", name, "it must have at most " + SafeText.LONGEST_VALUE + " characters");
        }
        return name;
    }

    /** The name of the pool's {@code resource-adapter} entry. */
    public static String inWildFly(String name) {
        return "bucketpool-" + encode(name);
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

    /** The name of the pool's file of saved settings. File systems allow 255 bytes, so a long name ends in a hash. */
    public static String asFile(String name) {
        String encoded = encode(name);
        return (encoded.length() <= LONGEST_FILE_NAME
                        ? encoded
                        : encoded.substring(0, LONGEST_FILE_NAME) + "-" + UUID.nameUUIDFromBytes(name.getBytes(UTF_8)))
                + ".properties";
    }

    private static String encode(String name) {
        return URLEncoder.encode(name, UTF_8).replace("*", "%2A");
    }
}
