package io.bucketpool.jmx.internal;

import java.util.Map;
import java.util.function.Function;
import javax.management.Descriptor;
import javax.management.ImmutableDescriptor;
import javax.management.JMX;
import javax.management.MBeanAttributeInfo;
import javax.management.openmbean.OpenType;

/**
 * An attribute that has no getter of its own, but is picked out of a reading.
 *
 * @param <R> what the MBean reads once for each request
 */
record DerivedAttribute<R>(
        String name, OpenType<?> type, String description, boolean writable, Function<R, Object> value) {

    static <R> DerivedAttribute<R> readOnly(
            String name, OpenType<?> type, String description, Function<R, Object> value) {
        return new DerivedAttribute<>(name, type, description, false, value);
    }

    /** The same as the MXBean framework would make from a getter, which returns a primitive where it can. */
    MBeanAttributeInfo info() {
        String javaType = javaType();
        Descriptor types =
                new ImmutableDescriptor(Map.of(JMX.OPEN_TYPE_FIELD, type, JMX.ORIGINAL_TYPE_FIELD, javaType));
        return new MBeanAttributeInfo(name, javaType, description, true, writable, false, types);
    }

    private String javaType() {
        return switch (type.getClassName()) {
            case "java.lang.Integer" -> "int";
            case "java.lang.Long" -> "long";
            case "java.lang.Boolean" -> "boolean";
            default -> type.getClassName();
        };
    }
}
