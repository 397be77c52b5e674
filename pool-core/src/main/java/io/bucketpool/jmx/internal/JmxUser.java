package io.bucketpool.jmx.internal;

import java.security.AccessController;
import javax.management.remote.JMXPrincipal;
import javax.security.auth.Subject;
import org.jspecify.annotations.Nullable;

/** The user who has logged in to the JDK's own JMX connector, which Payara uses too. */
public final class JmxUser {
    /** From this version on there is {@code Subject.current}, and from 23 the older way fails. */
    private static final int HAS_CURRENT = 18;

    private JmxUser() {}

    /** Empty unless this thread is serving such a user's call. Payara lists the user's groups after the user. */
    public static String name() {
        Subject subject = subject();
        return subject == null
                ? ""
                : subject.getPrincipals(JMXPrincipal.class).stream()
                        .map(JMXPrincipal::getName)
                        .findFirst()
                        .orElse("");
    }

    @SuppressWarnings("removal")
    private static @Nullable Subject subject() {
        try {
            return Runtime.version().feature() < HAS_CURRENT
                    ? Subject.getSubject(AccessController.getContext())
                    : (Subject) Subject.class.getMethod("current").invoke(null);
        } catch (ReflectiveOperationException | SecurityException denied) {
            return null;
        }
    }
}
