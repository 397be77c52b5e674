package io.bucketpool.jmx;

import io.bucketpool.testing.Released;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanInfo;
import javax.management.MBeanNotificationInfo;
import javax.management.MBeanOperationInfo;
import javax.management.MBeanParameterInfo;
import javax.management.ObjectName;
import javax.management.openmbean.ArrayType;
import javax.management.openmbean.CompositeType;
import org.junit.jupiter.api.Test;

/** The released classes and MBeans are all still there. */
class ReleasedTest {

    @Test
    void everyReleasedJavaSignatureIsKept() throws Exception {
        Released.assertKept("java", Released.javaSignatures());
    }

    @Test
    void everyReleasedMemberOfTheMBeansIsKept() throws Exception {
        try (PublishedPool published = new PublishedPool("released")) {
            List<String> lines = new ArrayList<>();
            for (ObjectName name : PublishedPool.SERVER.queryNames(new ObjectName("io.bucketpool:*"), null)) {
                if (name.toString().contains("=released")) {
                    lines.add(name.toString());
                    members(PublishedPool.SERVER.getMBeanInfo(name))
                            .forEach(member -> lines.add(name.getKeyProperty("type") + ": " + member));
                }
            }
            Released.assertKept("mbeans", lines.stream());
        }
    }

    private static List<String> members(MBeanInfo info) {
        List<String> members = new ArrayList<>();
        for (MBeanAttributeInfo attribute : info.getAttributes()) {
            members.add("read " + attribute.getName() + " " + attribute.getType());
            if (attribute.isWritable()) {
                members.add("write " + attribute.getName());
            }
            addItems("read " + attribute.getName(), attribute.getDescriptor().getFieldValue("openType"), members);
        }
        for (MBeanOperationInfo operation : info.getOperations()) {
            List<String> parameters = Stream.of(operation.getSignature())
                    .map(MBeanParameterInfo::getType)
                    .toList();
            members.add("call " + operation.getName() + parameters + " " + operation.getReturnType());
        }
        for (MBeanNotificationInfo notification : info.getNotifications()) {
            Stream.of(notification.getNotifTypes()).forEach(type -> members.add("hear " + type));
        }
        return members;
    }

    private static void addItems(String path, Object type, List<String> members) {
        if (type instanceof ArrayType<?> array) {
            addItems(path, array.getElementOpenType(), members);
        } else if (type instanceof CompositeType composite) {
            for (String item : composite.keySet()) {
                members.add(path + "." + item + " " + composite.getType(item).getClassName());
                addItems(path + "." + item, composite.getType(item), members);
            }
        }
    }
}
