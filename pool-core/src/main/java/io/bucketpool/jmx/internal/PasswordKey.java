package io.bucketpool.jmx.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.util.Base64;
import java.util.concurrent.atomic.AtomicReference;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * Lets a client send a password that neither an audit log nor an onlooker on the network can read. docs/mbeans.md gives the format.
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
        String[] parts = sealed.split("\\.", -1);
        if (key == null || parts.length != 2) {
            throw refusal(null);
        }
        try {
            Cipher outer = Cipher.getInstance("RSA/ECB/PKCS1Padding");
            outer.init(Cipher.DECRYPT_MODE, key);
            byte[] secret = outer.doFinal(Base64.getDecoder().decode(parts[0]));
            Cipher inner = Cipher.getInstance("AES/GCM/NoPadding");
            inner.init(Cipher.DECRYPT_MODE, new SecretKeySpec(secret, "AES"), new GCMParameterSpec(128, new byte[12]));
            return new String(inner.doFinal(Base64.getDecoder().decode(parts[1])), UTF_8).replaceFirst("\0+\\z", "");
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
