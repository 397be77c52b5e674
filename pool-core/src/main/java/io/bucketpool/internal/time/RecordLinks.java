package io.bucketpool.internal.time;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.runtime.ObjectMethods;
import java.util.List;

/**
 * Java 17 remembers the types of the last record whose generated methods it has linked. If those are ours, that keeps
 * the class loader of an adapter or an application after an undeploy.
 */
final class RecordLinks {
    private RecordLinks() {}

    /** Links each method once more, as for a record that has only the JDK's types. */
    static void displace() {
        MethodHandle component = MethodHandles.identity(String.class);
        try {
            for (String method : List.of("equals", "hashCode", "toString")) {
                ObjectMethods.bootstrap(
                        MethodHandles.lookup(), method, MethodHandle.class, String.class, "text", component);
            }
        } catch (Throwable failure) {
            System.getLogger("io.bucketpool")
                    .log(System.Logger.Level.DEBUG, "The JVM may keep the pool's classes loaded", failure);
        }
    }
}
