package io.bucketpool.console.remote;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import io.bucketpool.internal.text.BorrowId;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.management.Attribute;
import javax.management.MBeanAttributeInfo;
import javax.management.MalformedObjectNameException;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;
import org.jspecify.annotations.Nullable;

/** A pool's MBeans. Each operation returns a line for the operator, or throws {@link Failure}. */
public final class Pool {
    private static final List<String> COMPOSITES = List.of("Snapshot", "ConfiguredSettings", "RecentEvents");

    /** A pool of an earlier release lacks these. */
    private static final List<String> LATER = List.of(
            "SavedSettings",
            "TuningProblem",
            "ReturnFailure",
            "SlowQueries",
            "ChangedSettings",
            "BucketSizeGiven",
            "SessionResetCauses",
            "SessionProblem",
            "LiveCredentials");

    private final Server server;
    private final ObjectName objectName;

    /** The settings and the statistics, as the pool itself lists them. Null until the first reading. */
    private volatile @Nullable List<MBeanAttributeInfo> plain;

    Pool(Server server, ObjectName objectName) {
        this.server = server;
        this.objectName = objectName;
    }

    public String name() {
        String key = objectName.getKeyProperty("name");
        return key.startsWith("\"") ? ObjectName.unquote(key) : key;
    }

    /** One request, and one snapshot in the pool, however many buckets it has. */
    public Reading read() {
        List<MBeanAttributeInfo> attributes = plainAttributes();
        String[] names = Stream.of(
                        COMPOSITES.stream(), LATER.stream(), attributes.stream().map(MBeanAttributeInfo::getName))
                .flatMap(Function.identity())
                .toArray(String[]::new);
        Map<String, Object> values = new HashMap<>();
        server.call(jmx -> jmx.getAttributes(objectName, names))
                .asList()
                .forEach(attribute -> values.put(attribute.getName(), attribute.getValue()));
        // JMX leaves out an attribute that fails, and tells why only to one who asks for it alone.
        Function<String, Object> value =
                name -> values.computeIfAbsent(name, absent -> server.call(jmx -> jmx.getAttribute(objectName, name)));

        CompositeData configured = (CompositeData) value.apply("ConfiguredSettings");
        Map<String, String> saved = pairs(values.get("SavedSettings"));
        Map<String, String> changed = pairs(values.get("ChangedSettings"));
        List<SettingReading> settings = attributes.stream()
                .filter(MBeanAttributeInfo::isWritable)
                .map(info -> new SettingReading(
                        key(info),
                        info.getDescription(),
                        value.apply(info.getName()),
                        configured.get(key(info)),
                        typed(saved.get(key(info)), info),
                        changed.containsKey(key(info))
                                || !value.apply(info.getName()).equals(configured.get(key(info)))))
                .toList();
        Map<String, Long> statistics = new LinkedHashMap<>();
        attributes.stream()
                .filter(info -> !info.isWritable())
                .forEach(info -> statistics.put(key(info), (Long) value.apply(info.getName())));
        return new Reading(
                Snapshot.of(new Items((CompositeData) value.apply("Snapshot"))),
                settings,
                (String) values.getOrDefault("TuningProblem", ""),
                statistics,
                Items.each(value.apply("RecentEvents"), Event::of),
                (String) values.getOrDefault("ReturnFailure", ""),
                Items.each(values.getOrDefault("SlowQueries", new Object[0]), SlowQuery::of),
                new Resets(
                        statistics.getOrDefault("sessionResets", 0L),
                        Items.each(values.getOrDefault("SessionResetCauses", new Object[0]), Resets.Cause::of),
                        (String) values.getOrDefault("SessionProblem", "")),
                (Boolean) values.getOrDefault("LiveCredentials", false),
                (Boolean) values.getOrDefault("BucketSizeGiven", true));
    }

    private static Map<String, String> pairs(@Nullable Object namesAndValues) {
        return Stream.ofNullable((String[]) namesAndValues)
                .flatMap(Arrays::stream)
                .map(pair -> pair.split("=", 2))
                .collect(toMap(pair -> pair[0], pair -> pair[1]));
    }

    private List<MBeanAttributeInfo> plainAttributes() {
        List<MBeanAttributeInfo> known = plain;
        if (known == null) {
            known = Arrays.stream(
                            server.call(jmx -> jmx.getMBeanInfo(objectName)).getAttributes())
                    .filter(info -> info.isWritable() || info.getType().equals("long"))
                    .toList();
            plain = known;
        }
        return known;
    }

    private static @Nullable Object typed(@Nullable String value, MBeanAttributeInfo info) {
        if (value == null) {
            return null;
        }
        return switch (info.getType()) {
            case "boolean" -> Boolean.valueOf(value);
            case "int" -> Integer.valueOf(value);
            case "long" -> Long.valueOf(value);
            default -> value;
        };
    }

    private static String key(MBeanAttributeInfo info) {
        return Character.toLowerCase(info.getName().charAt(0)) + info.getName().substring(1);
    }

    public String configure(String changes) {
        return invoke(objectName, "configure", changes);
    }

    public String preview(String changes) {
        return invoke(objectName, "preview", changes);
    }

    public String save() {
        return invoke(objectName, "save");
    }

    /** If only the saving fails, the failure says that the changes are in force all the same. */
    public String configureAndSave(String changes) {
        String applied = configure(changes);
        try {
            return applied + " " + save();
        } catch (Failure failure) {
            throw new Failure(failure.kind(), applied + " That is only live. " + failure.getMessage(), failure);
        }
    }

    public String forget() {
        return invoke(objectName, "forget");
    }

    public String sweep() {
        return invoke(objectName, "sweep");
    }

    public String defragment() {
        return invoke(objectName, "defragment");
    }

    public String flush() {
        invoke(objectName, "flush");
        return "Flushed: idle connections are replaced now, and busy ones on return.";
    }

    public String suspend() {
        invoke(objectName, "suspend");
        return "Suspended: new borrows wait until you resume, or time out.";
    }

    public String resume() {
        invoke(objectName, "resume");
        return "Resumed.";
    }

    public String drain() {
        invoke(objectName, "drain");
        return "Suspended and draining: each busy connection closes on return.";
    }

    public String drainNode(String name) {
        invoke(node(name), "drain");
        return "Draining node " + name + ": new borrows go to the other nodes"
                + (read().snapshot().nodes().stream().anyMatch(Node::serving)
                        ? "."
                        : ", but none can serve now, so they wait.");
    }

    public String resumeNode(String name) {
        invoke(node(name), "resume");
        return "Resumed node " + name + ": it takes its share once it answers.";
    }

    public String acceptPrimary(String name) {
        return invoke(node(name), "acceptPrimary");
    }

    /** Refuses, with nothing changed, where it can be told beforehand that {@link #acceptPrimary} would. */
    public void requireReadyToAccept(String name) {
        Node node = readNode(name);
        if (Arrays.stream(server.call(jmx -> jmx.getMBeanInfo(node(name))).getOperations())
                .noneMatch(operation -> operation.getName().equals("acceptPrimary"))) {
            throw Failure.of(new NoSuchMethodException("acceptPrimary"));
        } else if (!node.answers()) {
            throw new Failure(Failure.Kind.REFUSED, "Node " + name + " is " + node.stateLabel() + " there.");
        }
    }

    public Node readNode(String name) {
        List<Node> nodes = read().snapshot().nodes();
        return nodes.stream()
                .filter(node -> node.name().equals(name))
                .findAny()
                .orElseThrow(() -> new Failure(
                        Failure.Kind.NOT_FOUND,
                        "Pool " + name() + " has no node " + name + ". It has "
                                + (nodes.isEmpty()
                                        ? "none"
                                        : nodes.stream().map(Node::name).collect(joining(", "))) + "."));
    }

    public String abort(BorrowId id) {
        end("abort", id);
        return "Aborted connection " + id + ".";
    }

    public String cancel(BorrowId id) {
        end("cancel", id);
        return "Cancelled the statement on connection " + id + ".";
    }

    private void end(String operation, BorrowId id) {
        if (id.isBare()) {
            invoke(objectName, operation, id.connection());
        } else {
            invoke(objectName, operation + "Borrow", id.toString());
        }
    }

    /** Where the thread that runs a connection's statement is now, or why that is not known. */
    public String stack(long connectionId) {
        try {
            String stack = invoke(objectName, "stack", connectionId);
            return stack.isEmpty() ? "The statement has ended." : stack;
        } catch (Failure failure) {
            return "Its stack cannot be read: " + failure.getMessage();
        }
    }

    public String testConnection() {
        String report = invoke(objectName, "testConnection");
        if (report.startsWith("Failed")) {
            throw new Failure(Failure.Kind.REFUSED, report);
        }
        return report;
    }

    public String rotateCredentials(String user, String password) {
        String sealed = SealedPassword.seal(password, invoke(objectName, "passwordKey"));
        invoke(objectName, "rotateCredentialsSealed", user, sealed);
        return "The pool now connects as " + user + ". Change the server's configuration too, before its next start.";
    }

    public String reclaimBucket(long id) {
        return invoke(bucket(id), "reclaim");
    }

    public String promoteBucket(long id) {
        return invoke(bucket(id), "promote");
    }

    public String defragmentBucket(long id) {
        return invoke(bucket(id), "defragment");
    }

    public String pinBucket(long id, boolean pinned) {
        ObjectName bucket = bucket(id);
        return server.call(jmx -> {
            jmx.setAttribute(bucket, new Attribute("Pinned", pinned));
            return (pinned ? "Pinned" : "Unpinned") + " bucket " + id + ".";
        });
    }

    private ObjectName bucket(long id) {
        ObjectName bucket = part("Bucket", "id=" + id);
        if (!server.call(jmx -> jmx.isRegistered(bucket))) {
            throw new Failure(Failure.Kind.NOT_FOUND, "Pool " + name() + " has no bucket " + id + ".");
        }
        return bucket;
    }

    private ObjectName node(String name) {
        return part("Node", "name=" + ObjectName.quote(readNode(name).name()));
    }

    private ObjectName part(String type, String key) {
        try {
            return new ObjectName(
                    "io.bucketpool:type=" + type + ",pool=" + objectName.getKeyProperty("name") + "," + key);
        } catch (MalformedObjectNameException e) {
            throw new AssertionError(e);
        }
    }

    private String invoke(ObjectName target, String operation, Object... arguments) {
        String[] signature = Arrays.stream(arguments)
                .map(argument -> argument instanceof Long ? "long" : String.class.getName())
                .toArray(String[]::new);
        return server.call(jmx -> String.valueOf(jmx.invoke(target, operation, arguments, signature)));
    }
}
