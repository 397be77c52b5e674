package io.bucketpool.jmx.internal.contract;

import java.lang.management.ManagementFactory;
import java.util.regex.Pattern;
import javax.management.MalformedObjectNameException;
import javax.management.ObjectName;

/** Where a pool's MBeans are found. */
public final class MBeanNames {
    /** What would end an unquoted value, or turn the name into a pattern. */
    private static final Pattern NEEDS_QUOTES = Pattern.compile("[,=:\"*?\n]");

    private MBeanNames() {}

    /** Whether a pool of this name is published, from any class loader. */
    public static boolean isTaken(String pool) {
        return ManagementFactory.getPlatformMBeanServer().isRegistered(pool(pool));
    }

    /** The pattern that matches every pool. */
    public static ObjectName anyPool() {
        return parse("io.bucketpool:type=Pool,name=*");
    }

    /** Undoes {@link #pool}. */
    public static String poolOf(ObjectName name) {
        String value = name.getKeyProperty("name");
        return value.startsWith("\"") ? ObjectName.unquote(value) : value;
    }

    public static ObjectName pool(String pool) {
        return parse("io.bucketpool:type=Pool,name=" + value(pool));
    }

    public static ObjectName bucket(String pool, long id) {
        return parse("io.bucketpool:type=Bucket,pool=" + value(pool) + ",id=" + id);
    }

    public static ObjectName node(String pool, String node) {
        return parse("io.bucketpool:type=Node,pool=" + value(pool) + ",name=" + ObjectName.quote(node));
    }

    private static String value(String text) {
        return NEEDS_QUOTES.matcher(text).find() ? ObjectName.quote(text) : text;
    }

    private static ObjectName parse(String name) {
        try {
            return new ObjectName(name);
        } catch (MalformedObjectNameException e) {
            throw new IllegalArgumentException(name + " cannot name an MBean", e);
        }
    }
}
