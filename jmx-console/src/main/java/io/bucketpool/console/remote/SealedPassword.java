package io.bucketpool.console.remote;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.SecureRandom;
import java.security.spec.X509EncodedKeySpec;
import java.util.Arrays;
import java.util.Base64;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Encrypts a password for one pool, in the format that docs/mbeans.md gives. */
final class SealedPassword {
    /** A password is filled up to a multiple of this, so that its length does not show. */
    private static final int BLOCK = 128;

    private static final SecureRandom RANDOM = new SecureRandom();

    private SealedPassword() {}

    static String seal(String password, String poolsKey) {
        byte[] text = password.getBytes(UTF_8);
        byte[] secret = new byte[32];
        RANDOM.nextBytes(secret);
        try {
            Cipher outer = Cipher.getInstance("RSA/ECB/PKCS1Padding");
            outer.init(
                    Cipher.ENCRYPT_MODE,
                    KeyFactory.getInstance("RSA")
                            .generatePublic(
                                    new X509EncodedKeySpec(Base64.getDecoder().decode(poolsKey))));
            Cipher inner = Cipher.getInstance("AES/GCM/NoPadding");
            // The secret encrypts only this, so its nonce can be fixed.
            inner.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(secret, "AES"), new GCMParameterSpec(128, new byte[12]));
            byte[] filled = Arrays.copyOf(text, (text.length / BLOCK + 1) * BLOCK);
            return Base64.getEncoder().encodeToString(outer.doFinal(secret)) + "."
                    + Base64.getEncoder().encodeToString(inner.doFinal(filled));
        } catch (GeneralSecurityException e) {
            throw new Failure(Failure.Kind.REFUSED, "The password was not sent, since it cannot be encrypted: " + e, e);
        }
    }
}
