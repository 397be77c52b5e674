package io.bucketpool.jmx.internal;

import static java.util.Objects.requireNonNullElse;

import io.bucketpool.internal.text.SafeText;
import io.bucketpool.jmx.internal.contract.Description;
import io.bucketpool.metrics.internal.Figure;
import java.lang.management.ManagementFactory;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.management.Attribute;
import javax.management.AttributeList;
import javax.management.AttributeNotFoundException;
import javax.management.Descriptor;
import javax.management.ImmutableDescriptor;
import javax.management.InstanceAlreadyExistsException;
import javax.management.InstanceNotFoundException;
import javax.management.JMException;
import javax.management.JMX;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanConstructorInfo;
import javax.management.MBeanException;
import javax.management.MBeanInfo;
import javax.management.MBeanNotificationInfo;
import javax.management.MBeanOperationInfo;
import javax.management.MBeanParameterInfo;
import javax.management.NotificationBroadcaster;
import javax.management.ObjectName;
import javax.management.ReflectionException;
import javax.management.StandardMBean;

/**
 * An MXBean for a client that has none of our classes: every part has a {@link Description}, every
 * parameter its name, and a failed operation throws a bare JDK exception.
 *
 * <p>Operations and structured attributes come from its interface. Plain attributes
 * are figures of one reading for each request, so those that are read together agree.
 *
 * @param <R> the reading
 */
abstract class DescribedMBean<R> extends StandardMBean {
    private final ObjectName name;
    private final Map<String, Figure<R>> figures = new LinkedHashMap<>();
    private final Runnable afterOperation;

    /** Once anyone has unregistered this MBean, its name may be another's. */
    private volatile boolean registered;

    DescribedMBean(ObjectName name, Class<?> view, List<Figure<R>> attributes, Runnable afterOperation) {
        super(view, true);
        this.name = name;
        this.afterOperation = afterOperation;
        attributes.forEach(attribute -> figures.put(attribute.name(), attribute));
    }

    abstract R read();

    boolean isWritable(String figure) {
        return false;
    }

    final ObjectName name() {
        return name;
    }

    final void register() throws InstanceAlreadyExistsException {
        try {
            ManagementFactory.getPlatformMBeanServer().registerMBean(this, name);
            registered = true;
        } catch (InstanceAlreadyExistsException taken) {
            throw taken;
        } catch (JMException e) {
            throw new IllegalStateException("Cannot register " + name, e);
        }
    }

    final void unregister() {
        try {
            if (registered) {
                ManagementFactory.getPlatformMBeanServer().unregisterMBean(name);
            }
        } catch (InstanceNotFoundException alreadyGone) {
            registered = false;
        } catch (JMException e) {
            throw new IllegalStateException("Cannot unregister " + name, e);
        }
    }

    @Override
    public final void postDeregister() {
        registered = false;
        super.postDeregister();
    }

    @Override
    public final Object getAttribute(String attribute)
            throws AttributeNotFoundException, MBeanException, ReflectionException {
        Figure<R> found = figures.get(attribute);
        return found == null ? super.getAttribute(attribute) : found.value().apply(read());
    }

    @Override
    public final AttributeList getAttributes(String[] attributes) {
        R reading = read();
        AttributeList values = new AttributeList();
        for (String attribute : attributes) {
            Figure<R> found = figures.get(attribute);
            if (found == null) {
                values.addAll(super.getAttributes(new String[] {attribute}));
            } else {
                values.add(new Attribute(attribute, found.value().apply(reading)));
            }
        }
        return values;
    }

    @Override
    @SuppressWarnings("UnusedException") // A cause may be of a class that the client cannot load.
    public Object invoke(String operation, Object[] arguments, String[] signature) throws ReflectionException {
        try {
            return super.invoke(operation, arguments, signature);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(messageOf(e));
        } catch (MBeanException e) {
            throw new IllegalStateException(messageOf(e.getTargetException()));
        } catch (RuntimeException | LinkageError e) {
            throw new IllegalStateException(messageOf(e));
        } finally {
            afterOperation.run();
        }
    }

    static String messageOf(Throwable failure) {
        return SafeText.message(
                requireNonNullElse(failure.getMessage(), failure.getClass().getName()));
    }

    @Override
    public final MBeanInfo getMBeanInfo() {
        MBeanInfo declared = super.getMBeanInfo();
        return new MBeanInfo(
                declared.getClassName(),
                describe(getMBeanInterface()),
                Stream.concat(
                                Arrays.stream(declared.getAttributes()),
                                figures.values().stream().map(this::info))
                        .toArray(MBeanAttributeInfo[]::new),
                new MBeanConstructorInfo[0],
                // JConsole lays its buttons out in this order, and reflection's changes from run to run.
                Arrays.stream(declared.getOperations())
                        .sorted(Comparator.comparing(MBeanOperationInfo::getName))
                        .toArray(MBeanOperationInfo[]::new),
                this instanceof NotificationBroadcaster source
                        ? source.getNotificationInfo()
                        : new MBeanNotificationInfo[0],
                declared.getDescriptor());
    }

    /** The same as the MXBean framework would make from a getter, which returns a primitive where it can. */
    private MBeanAttributeInfo info(Figure<R> figure) {
        String type = switch (figure.type().getClassName()) {
            case "java.lang.Integer" -> "int";
            case "java.lang.Long" -> "long";
            case "java.lang.Boolean" -> "boolean";
            default -> figure.type().getClassName();
        };
        Descriptor types =
                new ImmutableDescriptor(Map.of(JMX.OPEN_TYPE_FIELD, figure.type(), JMX.ORIGINAL_TYPE_FIELD, type));
        boolean writable = isWritable(figure.name());
        Descriptor fields =
                writable ? ImmutableDescriptor.union(types, SettingAttributes.descriptor(figure.name())) : types;
        return new MBeanAttributeInfo(figure.name(), type, figure.description(), true, writable, false, fields);
    }

    @Override
    protected final String getDescription(MBeanAttributeInfo attribute) {
        return describe(method((attribute.isIs() ? "is" : "get") + attribute.getName()));
    }

    @Override
    protected final String getDescription(MBeanOperationInfo operation) {
        return describe(method(operation.getName()));
    }

    @Override
    protected final String getDescription(MBeanOperationInfo operation, MBeanParameterInfo parameter, int index) {
        return describe(parameter(operation, index));
    }

    @Override
    protected final String getParameterName(MBeanOperationInfo operation, MBeanParameterInfo parameter, int index) {
        return parameter(operation, index).getName();
    }

    @Override
    protected final int getImpact(MBeanOperationInfo operation) {
        return operation.getReturnType().equals("void") ? MBeanOperationInfo.ACTION : MBeanOperationInfo.ACTION_INFO;
    }

    private Parameter parameter(MBeanOperationInfo operation, int index) {
        return method(operation.getName()).getParameters()[index];
    }

    private Method method(String methodName) {
        return Arrays.stream(getMBeanInterface().getMethods())
                .filter(method -> method.getName().equals(methodName))
                .findAny()
                .orElseThrow();
    }

    private static String describe(AnnotatedElement element) {
        return element.getAnnotation(Description.class).value();
    }
}
