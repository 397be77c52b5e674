package io.bucketpool.jmx;

import static io.bucketpool.jmx.PublishedPool.SERVER;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import javax.management.MBeanFeatureInfo;
import javax.management.MBeanInfo;
import javax.management.MBeanOperationInfo;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Holds docs/mbeans.md and the MBeans' own descriptions together. */
class MBeanDocsTest {
    @AutoClose
    private final PublishedPool orders = new PublishedPool("docs");

    @Test
    void thePageListsThePoolsAttributesAndOperations() throws Exception {
        MBeanInfo pool = SERVER.getMBeanInfo(orders.name);

        assertThat(rows("Pool attributes")).containsExactlyInAnyOrderElementsOf(attributes(pool));
        assertThat(rows("Pool operations")).containsExactlyInAnyOrderElementsOf(operations(pool));
    }

    @Test
    void thePageListsABucketsAttributesAndOperations() throws Exception {
        MBeanInfo bucket = SERVER.getMBeanInfo(orders.bucketAt(0));

        assertThat(rows("Bucket attributes")).containsExactlyInAnyOrderElementsOf(attributes(bucket));
        assertThat(rows("Bucket operations")).containsExactlyInAnyOrderElementsOf(operations(bucket));
    }

    @Test
    void thePageListsANodesAttributesAndOperations() throws Exception {
        MBeanInfo node = new ManagedNode(orders.pool, "db", () -> {}).getMBeanInfo();

        assertThat(rows("Node attributes")).containsExactlyInAnyOrderElementsOf(attributes(node));
        assertThat(rows("Node operations")).containsExactlyInAnyOrderElementsOf(operations(node));
    }

    @Test
    void thePageListsEveryNotificationType() throws Exception {
        assertThat(rows("Notifications").stream().map(row -> row.split("`")[1]))
                .containsExactlyInAnyOrderElementsOf(
                        Arrays.stream(SERVER.getMBeanInfo(orders.name).getNotifications())
                                .flatMap(info -> Arrays.stream(info.getNotifTypes()))
                                .toList());
    }

    @Test
    void settingsAndParametersHaveDescriptionsOfTheirOwn() throws Exception {
        MBeanInfo pool = SERVER.getMBeanInfo(orders.name);

        assertThat(Stream.<MBeanFeatureInfo>concat(
                        Arrays.stream(pool.getAttributes()),
                        Arrays.stream(pool.getOperations()).flatMap(it -> Arrays.stream(it.getSignature()))))
                .extracting(MBeanFeatureInfo::getDescription)
                .allMatch(description -> description.contains(" "))
                .doesNotHaveDuplicates();
    }

    @Test
    void operationsAreAlwaysInTheSameOrder() throws Exception {
        assertThat(operations(SERVER.getMBeanInfo(orders.name))).isSorted();
    }

    /** The live settings have a page of their own. */
    private static List<String> attributes(MBeanInfo info) {
        return Arrays.stream(info.getAttributes())
                .filter(attribute ->
                        SettingAttributes.byName(attribute.getName()).isEmpty())
                .map(attribute -> row(
                        "`" + attribute.getName() + "`" + (attribute.isWritable() ? " (writable)" : ""),
                        attribute.getType().replaceAll("\\[L(.*);", "$1[]").replaceAll(".*\\.", ""),
                        attribute.getDescription()))
                .toList();
    }

    private static List<String> operations(MBeanInfo info) {
        return Arrays.stream(info.getOperations())
                .map(operation -> row("`" + call(operation) + "`", operation.getDescription()))
                .toList();
    }

    private static String call(MBeanOperationInfo operation) {
        return Arrays.stream(operation.getSignature())
                .map(MBeanFeatureInfo::getName)
                .collect(joining(", ", operation.getName() + "(", ")"));
    }

    private static String row(String... cells) {
        return "| " + String.join(" | ", cells) + " |";
    }

    private static List<String> rows(String heading) throws Exception {
        return Files.readAllLines(Path.of("../docs/mbeans.md")).stream()
                .dropWhile(line -> !line.equals("## " + heading))
                .skip(1)
                .takeWhile(line -> !line.startsWith("#"))
                .filter(line -> line.startsWith("| `"))
                .toList();
    }
}
