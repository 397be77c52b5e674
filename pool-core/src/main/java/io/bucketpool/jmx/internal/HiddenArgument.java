package io.bucketpool.jmx.internal;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for a secret among an operation's arguments. WildFly's audit log writes those down once the operation has
 * ended, from the very array that the MBean was given. So the secret is replaced there.
 *
 * @param value kept, since a caller in this JVM may pass its array again
 */
record HiddenArgument(@Nullable Object value) {

    /** Hides the arguments from this index on. An array of a narrower type cannot have come through WildFly's connector. */
    static void hide(@Nullable Object @Nullable [] arguments, int from) {
        for (int i = from; arguments != null && arguments.getClass() == Object[].class && i < arguments.length; i++) {
            if (!(arguments[i] instanceof HiddenArgument)) {
                arguments[i] = new HiddenArgument(arguments[i]);
            }
        }
    }

    /** A copy with the true values. */
    static Object[] reveal(@Nullable Object @Nullable [] arguments) {
        return arguments == null
                ? new Object[0]
                : Arrays.stream(arguments)
                        .map(argument -> argument instanceof HiddenArgument hidden ? hidden.value : argument)
                        .toArray();
    }

    @Override
    public String toString() {
        return "(hidden)";
    }
}
