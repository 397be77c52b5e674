package io.bucketpool.jmx.internal;

/** What the pool MBean's {@code rotateCredentials} operation runs. */
@FunctionalInterface
public interface CredentialRotation {

    /**
     * Tests the credentials, adopts them and flushes the pool.
     *
     * @throws Exception if they do not work, and the old ones stay. The operator reads its message,
     *     which must hold no secret
     */
    void rotate(String user, String password) throws Exception;
}
