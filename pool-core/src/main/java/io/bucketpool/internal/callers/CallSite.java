package io.bucketpool.internal.callers;

import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where a borrow came from. Two are equal if the application's own classes and methods on their stacks are. Lines, generated
 * code and frameworks are left out, since they differ between borrows of the same code. It keeps no class from being unloaded.
 */
public final class CallSite {
    private static final List<String> PLATFORM = words("""
            java. javax. jdk. sun. io.bucketpool.BucketPool io.bucketpool.internal. io.bucketpool.jdbc.internal.
            io.bucketpool.jdbc.BucketDataSource io.bucketpool.jdbc.LazyPool io.bucketpool.rar.
            io.bucketpool.spring.HikariStyleDataSource io.bucketpool.spring.AutoConfiguredPool""");

    /** A library that is missing here counts as the application's, which only makes some names longer. */
    private static final List<String> FRAMEWORKS = words("""
            jakarta. com.sun. org.apache. org.eclipse. org.glassfish. fish.payara. org.jvnet. org.jboss. org.wildfly. org.xnio.
            com.arjuna. io.undertow. io.smallrye. org.springframework. org.aspectj. org.hibernate. org.jooq. org.jdbi.
            org.mybatis. org.quartz. io.micrometer. io.opentelemetry. io.netty. reactor. kotlin. kotlinx. scala. groovy.
            org.codehaus. com.fasterxml. com.google.common. com.p6spy. net.ttddyy. org.junit.""");

    /** What servers and frameworks put in the names of the classes that they generate. */
    private static final List<String> GENERATED = words("$$ $Proxy $HibernateProxy __EJB3");

    /**
     * What Spring, Weld, WildFly and Payara add to a bean's name for its proxy. A transaction begins and commits in the proxy,
     * while the bean's method is not on the stack, so the proxy stands for that method.
     */
    private static final Pattern PROXY_MARKS = Pattern.compile(String.join(
            "|",
            "\\$\\$(EnhancerBy)?SpringCGLIB\\$\\$\\p{XDigit}+$",
            "\\$Proxy\\$_\\$\\$_WeldSubclass$",
            "\\$\\$\\$view\\d+$",
            "__EJB31_Generated__|__Intf____Bean__$"));

    /** Every request passes through these, so they say nothing of it. */
    private static final Set<String> FILTERS = Set.of("doFilter", "doFilterInternal");

    private static final Pattern LAMBDA = Pattern.compile("^lambda\\$([^$]+)\\$.*");
    private static final Pattern ODD = Pattern.compile("[^\\p{L}\\p{N}_.]");

    private final StackTraceElement[] stack;
    private final List<String> frames;

    public CallSite(StackTraceElement... stack) {
        this.stack = stack;
        List<String> own = frames(CallSite::isApplications);
        // A framework may borrow with no code of the application above it, as a scheduler does.
        this.frames = own.isEmpty() ? frames(frame -> !startsWithAny(frame, PLATFORM) && !isGenerated(frame)) : own;
    }

    /** Classes and methods, outermost first and each once. Empty if the JVM keeps no stack traces. */
    public List<String> frames() {
        return frames;
    }

    /** Whether both are under the same outermost frame, as two borrows of one request are. */
    public boolean beginsLike(CallSite other) {
        return !frames.isEmpty() && other.frames.indexOf(frames.get(0)) == 0;
    }

    /** Whether any frame, even a framework's, is under this package, class or method. */
    public boolean isUnder(String code) {
        return Arrays.stream(stack).anyMatch(frame -> isUnder(spell(frame), code));
    }

    /** Whether one of the {@link #frames} is under this code. A class may be given without its package. */
    public static boolean isUnder(String frame, String code) {
        String whole = "." + frame + ".";
        String wanted = "." + code + ".";
        return Character.isUpperCase(code.charAt(0)) ? whole.contains(wanted) : whole.startsWith(wanted);
    }

    private List<String> frames(Predicate<StackTraceElement> kept) {
        Set<String> found = new LinkedHashSet<>();
        for (int depth = stack.length - 1; depth >= 0; depth--) {
            if (kept.test(stack[depth])) {
                found.add(spell(stack[depth]));
            }
        }
        return List.copyOf(found);
    }

    private static boolean isApplications(StackTraceElement frame) {
        return !startsWithAny(frame, FRAMEWORKS)
                && !startsWithAny(frame, PLATFORM)
                && !isGenerated(frame)
                && !FILTERS.contains(frame.getMethodName());
    }

    private static boolean isGenerated(StackTraceElement frame) {
        String method = frame.getMethodName();
        return isGenerated(className(frame)) || method.startsWith("CGLIB$") || method.endsWith("$$super");
    }

    private static boolean isGenerated(String className) {
        return GENERATED.stream().anyMatch(className::contains);
    }

    private static String className(StackTraceElement frame) {
        String name = frame.getClassName();
        return isGenerated(name) ? PROXY_MARKS.matcher(name).replaceAll("") : name;
    }

    private static boolean startsWithAny(StackTraceElement frame, List<String> prefixes) {
        for (String prefix : prefixes) {
            if (frame.getClassName().startsWith(prefix)) {
                return true;
            }
        }
        return false;
    }

    /** As {@code callerLimits} takes it, and safe in a log or a shell. A lambda is part of the method that it is written in. */
    private static String spell(StackTraceElement frame) {
        String method = LAMBDA.matcher(frame.getMethodName()).replaceFirst("$1").replace("<init>", "new");
        String joined = className(frame).replace('$', '.') + "." + method;
        return ODD.matcher(joined).replaceAll("_").replace("..", ".");
    }

    private static List<String> words(String text) {
        return List.of(text.split("\\s+"));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof CallSite site && frames.equals(site.frames);
    }

    @Override
    public int hashCode() {
        return frames.hashCode();
    }
}
