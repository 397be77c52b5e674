package io.bucketpool.rar.server;

/** Finds out which server the adapter runs in. */
public final class ThisServer {
    private ThisServer() {}

    public static ServerQuirks quirks() {
        return PayaraQuirks.detect().or(WildFlyQuirks::detect).orElse(ServerQuirks.STANDARD);
    }
}
