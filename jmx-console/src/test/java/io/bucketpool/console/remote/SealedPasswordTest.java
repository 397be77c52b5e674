package io.bucketpool.console.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.BucketPool;
import io.bucketpool.PoolSettings;
import io.bucketpool.jmx.internal.Registration;
import io.bucketpool.jmx.internal.contract.SealedPassword;
import io.bucketpool.testing.InstantConnector;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import java.security.KeyFactory;
import java.security.spec.X509EncodedKeySpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import javax.crypto.Cipher;
import javax.crypto.KeyGenerator;
import javax.crypto.SecretKey;
import javax.crypto.spec.GCMParameterSpec;
import javax.management.MBeanServer;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A password reaches the pool whole, and nobody on the way can read it or use it again. */
class SealedPasswordTest {
    private static final MBeanServer SERVER = ManagementFactory.getPlatformMBeanServer();

    private final List<String> received = new ArrayList<>();
    private final List<String> sent = new ArrayList<>();

    @AutoClose
    private final BucketPool<Object> pool = BucketPool.start("sealed", PoolSettings.defaults(), new InstantConnector());

    @AutoClose
    private final Registration mbeans = Registration.register(pool, (user, password) -> received.add(password));

    @Test
    void anyPasswordArrivesAndNoCallHoldsIt() {
        List<String> passwords = List.of("", " MARKER.ж😀\n", "MARKER".repeat(2_000), "M".repeat(128));
        Pool remote = new Server(overheard()).pool("sealed");

        passwords.forEach(password -> remote.rotateCredentials("app", password));

        assertThat(received).isEqualTo(passwords);
        assertThat(String.join("", sent)).contains("rotateCredentialsSealed").doesNotContain("MARKER");
    }

    @Test
    void aSealServesOnceAndOnlyWithTheLatestKey() throws Exception {
        String stale = SealedPassword.seal("stale", call("passwordKey"));
        call("passwordKey");
        assertThatThrownBy(() -> call("rotateCredentialsSealed", "app", stale)).hasMessageContaining("try again");

        String fresh = SealedPassword.seal("fresh", call("passwordKey"));
        call("rotateCredentialsSealed", "app", fresh);
        assertThatThrownBy(() -> call("rotateCredentialsSealed", "app", fresh)).hasMessageContaining("try again");

        call("passwordKey");
        assertThatThrownBy(() -> call("rotateCredentialsSealed", "app", "plain.MARKER!"))
                .hasMessageContaining("try again")
                .hasMessageNotContaining("MARKER");
        assertThat(received).containsExactly("fresh");
    }

    @Test
    void aProgramThatFollowsTheManualsStepsIsUnderstood() throws Exception {
        byte[] published = Base64.getDecoder().decode(call("passwordKey"));
        SecretKey secret = KeyGenerator.getInstance("AES").generateKey();
        Cipher rsa = Cipher.getInstance("RSA/ECB/PKCS1Padding");
        rsa.init(Cipher.ENCRYPT_MODE, KeyFactory.getInstance("RSA").generatePublic(new X509EncodedKeySpec(published)));
        Cipher aes = Cipher.getInstance("AES/GCM/NoPadding");
        aes.init(Cipher.ENCRYPT_MODE, secret, new GCMParameterSpec(128, new byte[12]));
        Base64.Encoder base64 = Base64.getEncoder();

        call(
                "rotateCredentialsSealed",
                "app",
                base64.encodeToString(rsa.doFinal(secret.getEncoded())) + "."
                        + base64.encodeToString(aes.doFinal("жук".getBytes(StandardCharsets.UTF_8))));

        assertThat(received).containsExactly("жук");
    }

    private MBeanServerConnection overheard() {
        return (MBeanServerConnection) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {MBeanServerConnection.class}, (proxy, method, values) -> {
                    sent.add(Arrays.deepToString(values));
                    return method.invoke(SERVER, values);
                });
    }

    private static String call(String operation, String... arguments) throws Exception {
        String[] signature =
                Arrays.stream(arguments).map(any -> String.class.getName()).toArray(String[]::new);
        return (String)
                SERVER.invoke(new ObjectName("io.bucketpool:type=Pool,name=sealed"), operation, arguments, signature);
    }
}
