package io.bucketpool.installer.adoption;

import io.bucketpool.internal.settings.NodeNames;
import io.bucketpool.jdbc.internal.connect.NodeList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * WildFly's list of failover URLs, as one URL with a place for the node, and the nodes. An XA datasource may list hosts
 * instead, and the template is then only that place.
 */
public record FailoverUrls(String template, List<String> nodes) {
    private static final Pattern EXPRESSION = Pattern.compile("\\$\\{[^{}]*}");

    public static List<String> split(String list, String delimiter) {
        return Arrays.stream(list.split(Pattern.quote(delimiter)))
                .map(String::strip)
                .filter(url -> !url.isEmpty())
                .distinct()
                .toList();
    }

    /** Nothing if they differ in more than where the database is. */
    static Optional<FailoverUrls> of(List<String> urls) {
        String first = urls.get(0);
        String before = first.contains("//") ? first.substring(0, first.indexOf("//") + 2) : "";
        String after = IntStream.range(before.length(), first.length())
                .filter(index -> "/?;".indexOf(first.charAt(index)) >= 0)
                .mapToObj(first::substring)
                .filter(ending -> urls.stream().allMatch(url -> url.endsWith(ending)))
                .findFirst()
                .orElse("");
        Pattern shape = Pattern.compile(Pattern.quote(before) + "(.+)" + Pattern.quote(after));
        List<String> nodes = urls.stream()
                .map(shape::matcher)
                .filter(Matcher::matches)
                .map(url -> url.group(1))
                .filter(node -> NodeNames.isName(EXPRESSION.matcher(node).replaceAll("x")))
                .toList();
        return nodes.size() == urls.size()
                ? Optional.of(new FailoverUrls(before + NodeList.PLACEHOLDER + after, nodes))
                : Optional.empty();
    }
}
