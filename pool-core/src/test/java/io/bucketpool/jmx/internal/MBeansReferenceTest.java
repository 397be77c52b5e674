package io.bucketpool.jmx.internal;

import static io.bucketpool.testing.Markdown.code;
import static io.bucketpool.testing.Markdown.table;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.NodeSnapshot;
import io.bucketpool.PoolEvent;
import io.bucketpool.testing.Reference;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanInfo;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class MBeansReferenceTest {
    private static final String PAGE = """
            # MBeans

            Each pool publishes MXBeans on the platform MBean server. A plain JConsole reads, edits and calls all of them. A refusal is
            an `IllegalArgumentException` or an `IllegalStateException`, which JMX wraps in a `RuntimeMBeanException`.

            | MBean | Name |
            |---|---|
            | The pool | `io.bucketpool:type=Pool,name=NAME` |
            | Each bucket, while it exists | `io.bucketpool:type=Bucket,pool=NAME,id=ID` |
            | Each node of a cluster | `io.bucketpool:type=Node,pool=NAME,name="NODE"` |

            `NAME` is the `poolName`. If it holds one of `, = : * ? "` or a line break, it is quoted as `ObjectName.quote` does.

            ## The pool

            Every live [setting](settings.md) is a writable attribute, with a capital first letter: `bucketSize` is `BucketSize`. To change
            several as one, use `setAttributes`, or give `configure` a text such as `bucketSize=30, borrowTimeoutMillis=5s`. Commas,
            semicolons, spaces or line breaks separate the pairs, and a name may be given once. The entries of `callerLimits` stay together,
            as in `callerLimits=com.shop.Reports:4;com.shop.batch:2, maxWaiters=32`.

            Counters run from the start of the pool. In the waits, a borrow that found a connection at once counts as 0. Gauges that are
            read in one `getAttributes` call come from the same moment. `Snapshot` has the items of the record `io.bucketpool.PoolSnapshot`,
            and an event has those of `PoolEvent`.

            %s

            A *borrow id* such as `17.4032` names the 4032nd borrow of connection 17. A bucket's `Holders` and each slot of `Snapshot` show it.

            ### Sending a password

            The pool hides the password of `rotateCredentials` from WildFly's audit log. It cannot do that for a call which the server denies,
            or hide it on a network without TLS. So the console *seals* a password for the pool alone, and your own program can do the same:

            1. Call `passwordKey`, which returns an RSA public key in X.509 form, as Base64. It serves one call, and a newer key replaces it.
            2. Make a random AES key, and encrypt it with the public key, as `RSA/ECB/PKCS1Padding`.
            3. Encrypt the password's UTF-8 bytes with the AES key, as `AES/GCM/NoPadding` with a nonce of 12 zero bytes and a 128-bit tag.
               Zero bytes after the password are ignored.
            4. Pass both results as Base64, joined by a dot, to `rotateCredentialsSealed`.

            ## A bucket

            %s

            ## A node

            %s

            `acceptPrimary` refuses a node that does not answer or does not take writes. Call it on every server that has the pool.

            %s

            %s

            %s

            ## Notifications

            The pool's MBean sends one for each event. Any details are a `CompositeData` of strings in the user data, and in a cluster a
            bucket's events also have `node`. A slow listener delays no borrower. It does delay the pool's other JMX listeners, and those
            that fall far behind miss events, which shows as a gap in the sequence numbers.

            %s
            """;

    @AutoClose
    private final PublishedPool orders = new PublishedPool("reference");

    @Test
    void thePageIsCurrent() throws Exception {
        Reference.assertCurrent(
                "mbeans.md",
                PAGE.formatted(
                        tables(PublishedPool.SERVER.getMBeanInfo(orders.name)),
                        tables(PublishedPool.SERVER.getMBeanInfo(orders.bucketAt(0))),
                        tables(new ManagedNode(orders.pool, "db1", () -> {}).getMBeanInfo()),
                        constants("State", NodeSnapshot.State.class, Enum::name),
                        constants("Role", NodeSnapshot.Role.class, Enum::name),
                        constants("Finding", NodeSnapshot.Finding.class, Enum::name),
                        constants("Type", PoolEvent.Kind.class, Notifications::type)));
    }

    private static String tables(MBeanInfo mbean) {
        Stream<List<String>> attributes = Stream.of(mbean.getAttributes())
                .filter(attribute ->
                        SettingAttributes.byName(attribute.getName()).isEmpty())
                .sorted(comparing(MBeanAttributeInfo::getName))
                .map(attribute -> List.of(
                        code(attribute.getName()) + (attribute.isWritable() ? " (writable)" : ""),
                        shortName(attribute.getType()),
                        attribute.getDescription()));
        Stream<List<String>> operations = Stream.of(mbean.getOperations())
                .map(operation -> List.of(
                        code(Stream.of(operation.getSignature())
                                .map(parameter -> shortName(parameter.getType()) + " " + parameter.getName())
                                .collect(joining(", ", operation.getName() + "(", ")"))),
                        shortName(operation.getReturnType()),
                        operation.getDescription()));
        return table("Attribute | Type | Means", attributes) + "\n\n" + table("Operation | Returns | Does", operations);
    }

    private static String shortName(String type) {
        return type.replaceFirst(".*\\.", "").replace(";", "[]");
    }

    /** The constants of an enum that is nested in a public record, each with its Javadoc. */
    private static <E extends Enum<E>> String constants(String heading, Class<E> type, Function<E, String> name)
            throws IOException {
        String source = Files.readString(Reference.projectRoot()
                .resolve("pool-core/src/main/java/"
                        + type.getEnclosingClass().getName().replace('.', '/') + ".java"));
        Matcher comment = Pattern.compile("(?s)/\\*\\*(.*?)\\*/\\s*(\\w+)")
                .matcher(source.substring(source.indexOf("enum " + type.getSimpleName())));
        List<List<String>> rows = new ArrayList<>();
        for (E constant : type.getEnumConstants()) {
            assertThat(comment.find() ? comment.group(2) : "")
                    .as("the next constant with Javadoc")
                    .isEqualTo(constant.name());
            String text = comment.group(1).replaceAll("\\s*\n\\s*\\*?\\s*", " ").replaceAll("\\{@code (.*?)}", "`$1`");
            rows.add(List.of(code(name.apply(constant)), text.strip()));
        }
        return table(heading + " | Means", rows.stream());
    }
}
