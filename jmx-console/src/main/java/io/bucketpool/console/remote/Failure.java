package io.bucketpool.console.remote;

import static java.util.Objects.requireNonNullElse;

import io.bucketpool.internal.text.SafeText;
import java.io.IOException;
import java.io.InvalidObjectException;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import javax.management.AttributeNotFoundException;
import javax.management.InstanceNotFoundException;
import javax.naming.NameNotFoundException;
import javax.security.sasl.SaslException;
import org.jspecify.annotations.Nullable;

/** Something that an operator asked for did not happen. The message is one line, and says why. */
public final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1;
    private static final int DEEPEST_CAUSE = 20;

    /** WildFly reports a call that the user's role forbids as a plain JMRuntimeException with this code. */
    private static final String WILDFLY_UNAUTHORIZED = "WFLYJMX0037";

    /** What the operator should look at. */
    public enum Kind {
        /** The pool, or the console for it, said no. */
        REFUSED,
        UNREACHABLE,
        /** The login failed, or the user may only read. */
        DENIED,
        /** There is no such pool, bucket or node. */
        NOT_FOUND
    }

    private final Kind kind;

    public Failure(Kind kind, String message) {
        this(kind, message, null);
    }

    public Failure(Kind kind, String message, @Nullable Throwable cause) {
        super(SafeText.message(message), cause);
        this.kind = kind;
    }

    /** Sorts whatever a JMX call threw, however its connector wrapped it. */
    public static Failure of(Throwable thrown) {
        if (thrown instanceof Failure failure) {
            return failure;
        } else if (thrown instanceof ExecutionException && thrown.getCause() instanceof Failure failure) {
            return failure;
        }
        List<Throwable> chain = Stream.iterate(thrown, Objects::nonNull, Throwable::getCause)
                .limit(DEEPEST_CAUSE)
                .toList();
        Throwable root = chain.get(chain.size() - 1);
        String reason = requireNonNullElse(root.getMessage(), root.getClass().getSimpleName());
        if (chain.stream().anyMatch(Failure::isDenial)) {
            return new Failure(Kind.DENIED, reason, thrown);
        } else if (root instanceof InstanceNotFoundException) {
            return new Failure(Kind.NOT_FOUND, "It is gone: " + reason, thrown);
        } else if (chain.stream().anyMatch(Failure::isOfAnotherRelease)) {
            return new Failure(
                    Kind.REFUSED,
                    "That pool is of another release than this console. Use the console that came with it.",
                    thrown);
        } else if (root instanceof NameNotFoundException) {
            return new Failure(Kind.UNREACHABLE, "Its registry has no " + reason + ", or not yet", thrown);
        } else if (root instanceof UnknownHostException) {
            return new Failure(Kind.UNREACHABLE, "Unknown host " + reason, thrown);
        }
        boolean unreachable = chain.stream().anyMatch(IOException.class::isInstance);
        return new Failure(unreachable ? Kind.UNREACHABLE : Kind.REFUSED, reason, thrown);
    }

    /** Makes a JMX call that throws nothing else. */
    static <T> T sorted(Callable<T> call) {
        try {
            return call.call();
        } catch (Exception e) {
            throw of(e);
        }
    }

    /**
     * The one check of a pool's version: it lacks an operation, an attribute or an item of this release's MXBeans, or has a
     * constant that they lack. That needs no number, which somebody would have to remember to raise.
     */
    private static boolean isOfAnotherRelease(Throwable thrown) {
        return thrown instanceof NoSuchMethodException
                || thrown instanceof AttributeNotFoundException
                || thrown instanceof InvalidObjectException;
    }

    private static boolean isDenial(Throwable thrown) {
        return thrown instanceof SecurityException
                || thrown instanceof SaslException
                || String.valueOf(thrown.getMessage()).startsWith(WILDFLY_UNAUTHORIZED);
    }

    public Kind kind() {
        return kind;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
