package io.bucketpool.jmx.internal;

import io.bucketpool.jmx.internal.contract.SealedPassword;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.util.Base64;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The key with which a client makes a {@link SealedPassword}.
 *
 * <p>A key is tried once and then forgotten. So what a log has kept can never be opened or sent again, and nobody can probe
 * the padding, which is the only one that a JVM in FIPS mode has.
 */
final class PasswordKey {
    private final AtomicReference<@Nullable PrivateKey> unused = new AtomicReference<>();

    /** Makes a new key in place of the last, and returns its public half. */
    String renew() throws GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
        generator.initialize(2_048);
        KeyPair pair = generator.generateKeyPair();
        unused.set(pair.getPrivate());
        return Base64.getEncoder().encodeToString(pair.getPublic().getEncoded());
    }

    String open(String sealed) {
        PrivateKey key = unused.getAndSet(null);
        if (key == null) {
            throw refusal(null);
        }
        try {
            return SealedPassword.open(sealed, key);
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw refusal(e);
        }
    }

    private static IllegalArgumentException refusal(@Nullable Exception cause) {
        return new IllegalArgumentException(
                "The password is refused: it is not sealed with the latest passwordKey, or that has been used; try again",
                cause);
    }
}
