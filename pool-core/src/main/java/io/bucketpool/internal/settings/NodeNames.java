package io.bucketpool.internal.settings;

import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Reads a list of nodes, from the setting {@code nodes} or from a file. */
public final class NodeNames {
    public static final int MOST = 64;

    /** A node's name is shown everywhere, so it has no room for the parts of a URL that could hold a secret. */
    private static final Pattern NAME = Pattern.compile("(?!.*://)[\\p{L}\\p{N}._:/\\\\\\[\\]%-]{1,255}");

    private static final Pattern SEPARATOR = Pattern.compile("[,\\s\\h]+");

    private NodeNames() {}

    public static boolean isName(String text) {
        return NAME.matcher(text).matches();
    }

    /** Throws what {@code refusal} makes of the reason, which never repeats an entry that is no name. */
    public static List<String> parse(String text, Function<String, IllegalArgumentException> refusal) {
        List<String> names = SEPARATOR
                .splitAsStream(text)
                .filter(name -> !name.isEmpty())
                .limit(MOST + 1)
                .toList();
        if (names.size() > MOST) {
            throw refusal.apply("it may list at most " + MOST);
        }
        for (int i = 0; i < names.size(); i++) {
            if (!isName(names.get(i))) {
                throw refusal.apply(
                        "entry " + (i + 1) + " is not a host with its port; write a list such as db1:5432, db2:5432");
            }
            if (names.indexOf(names.get(i)) < i) {
                throw refusal.apply("it lists " + names.get(i) + " twice");
            }
        }
        return names;
    }
}
