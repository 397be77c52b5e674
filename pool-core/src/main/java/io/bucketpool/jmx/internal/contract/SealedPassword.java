package io.bucketpool.jmx.internal.contract;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.Key;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.SecureRandom;
import java.security.spec.X509EncodedKeySpec;
import java.util.Arrays;
import java.util.Base64;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * A password that neither an audit log nor an onlooker on the network can read. Users' programs make the same form, from the
 * steps in docs/reference/mbeans.md.
 */
public final class SealedPassword {
    /** A password is filled up to a multiple of this, so that its length does not show. */
    private static final int BLOCK = 128;

    private static final SecureRandom RANDOM = new SecureRandom();

    private SealedPassword() {}

    public static String seal(String password, String passwordKey) throws GeneralSecurityException {
        Key key = KeyFactory.getInstance("RSA").generatePublic(new X509EncodedKeySpec(decode(passwordKey)));
        byte[] secret = new byte[32];
        RANDOM.nextBytes(secret);
        byte[] text = password.getBytes(UTF_8);
        byte[] filled = Arrays.copyOf(text, (text.length / BLOCK + 1) * BLOCK);
        return encode(rsa(Cipher.ENCRYPT_MODE, key, secret)) + "." + encode(aes(Cipher.ENCRYPT_MODE, secret, filled));
    }

    /** Undoes {@link #seal}. Text that is not two parts of Base64 is an {@code IllegalArgumentException}. */
    public static String open(String sealed, PrivateKey key) throws GeneralSecurityException {
        String[] parts = sealed.split("\\.", -1);
        if (parts.length != 2) {
            throw new IllegalArgumentException("A sealed password has two parts");
        }
        byte[] secret = rsa(Cipher.DECRYPT_MODE, key, decode(parts[0]));
        return new String(aes(Cipher.DECRYPT_MODE, secret, decode(parts[1])), UTF_8).replaceFirst("\0+\\z", "");
    }

    private static byte[] rsa(int mode, Key key, byte[] input) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("RSA/ECB/PKCS1Padding");
        cipher.init(mode, key);
        return cipher.doFinal(input);
    }

    /** A secret encrypts only one password, so its nonce can be fixed. */
    private static byte[] aes(int mode, byte[] secret, byte[] input) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(mode, new SecretKeySpec(secret, "AES"), new GCMParameterSpec(128, new byte[12]));
        return cipher.doFinal(input);
    }

    private static String encode(byte[] bytes) {
        return Base64.getEncoder().encodeToString(bytes);
    }

    private static byte[] decode(String text) {
        return Base64.getDecoder().decode(text);
    }
}
