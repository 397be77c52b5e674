package io.bucketpool.installer.wildfly;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A part of WildFly's management model, as its JSON gives it. What is absent is undefined, as in the server. */
record ModelNode(@Nullable Object json) {
    private static final String EXPRESSION = "EXPRESSION_VALUE";

    ModelNode get(String... path) {
        Object found = json;
        for (String name : path) {
            found = found instanceof Map<?, ?> object ? object.get(name) : null;
        }
        return new ModelNode(found);
    }

    /** With these members in place of its own. An empty value undefines one. */
    ModelNode with(Map<String, String> members) {
        Map<String, @Nullable Object> changed = new LinkedHashMap<>();
        names().forEach(name -> changed.put(name, get(name).json));
        members.forEach((name, value) -> changed.put(name, value.isEmpty() ? null : value));
        return new ModelNode(changed);
    }

    boolean isDefined() {
        return json != null;
    }

    /** A member's value as it is written in the configuration, or an empty string. */
    String text(String name) {
        ModelNode value = get(name);
        return Objects.toString(value.get(EXPRESSION).isDefined() ? value.get(EXPRESSION).json : value.json, "");
    }

    /** The names of the members that are defined. */
    List<String> names() {
        return json instanceof Map<?, ?> object
                ? object.keySet().stream()
                        .map(String::valueOf)
                        .filter(name -> get(name).isDefined())
                        .toList()
                : List.of();
    }

    List<ModelNode> elements() {
        return json instanceof List<?> array
                ? array.stream().map(ModelNode::new).toList()
                : List.of();
    }

    /** The children of one kind that each hold only a value, such as connection properties. */
    Map<String, String> values(String kind) {
        Map<String, String> values = new LinkedHashMap<>();
        get(kind).names().forEach(name -> values.put(name, get(kind, name).text("value")));
        return values;
    }

    /** Whether a member of one of these names has this value, at any depth. */
    boolean holds(Set<String> memberNames, String value) {
        return names().stream()
                        .anyMatch(name ->
                                (memberNames.contains(name) && text(name).equals(value))
                                        || get(name).holds(memberNames, value))
                || elements().stream().anyMatch(element -> element.holds(memberNames, value));
    }

    /** It may hold passwords. */
    @Override
    public String toString() {
        return names().toString();
    }
}
