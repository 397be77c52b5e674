package io.bucketpool.installer.payara;

import static java.util.stream.Collectors.joining;

import java.util.Map;
import java.util.TreeMap;

/** What {@code add-resources} reads. Unlike {@code --property}, it has a way to write every character. */
final class PayaraXml {
    private PayaraXml() {}

    static String document(String elements) {
        return """
                <?xml version="1.0" encoding="UTF-8"?>
                <!DOCTYPE resources PUBLIC "-//Payara.fish//DTD Payara Server 4 Resource Definitions//EN"
                  "payara-resources_1_8.dtd">
                <resources>
                %s</resources>
                """.formatted(elements);
    }

    /** The same arguments give the same text. */
    static String element(String name, Map<String, String> attributes, Map<String, String> properties) {
        StringBuilder xml = new StringBuilder("<" + name);
        new TreeMap<>(attributes).forEach((key, value) -> xml.append(" " + key + "=" + quote(value)));
        xml.append(">\n");
        new TreeMap<>(properties)
                .forEach(
                        (key, value) -> xml.append("<property name=" + quote(key) + " value=" + quote(value) + "/>\n"));
        return xml.append("</" + name + ">\n").toString();
    }

    private static String quote(String text) {
        return text.codePoints()
                .mapToObj(c -> c < ' ' || "\"&<".indexOf(c) >= 0 ? "&#" + c + ";" : Character.toString(c))
                .collect(joining("", "\"", "\""));
    }
}
