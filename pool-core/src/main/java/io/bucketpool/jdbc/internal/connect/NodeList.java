package io.bucketpool.jdbc.internal.connect;

import static java.util.Objects.requireNonNullElse;

import io.bucketpool.Setting;
import io.bucketpool.internal.settings.Cluster;
import io.bucketpool.internal.settings.FixedSettings;
import io.bucketpool.internal.text.Refusal;
import io.bucketpool.jdbc.internal.dialect.Dialects;
import java.util.List;
import java.util.regex.Pattern;

/** Reads the settings {@code nodes} and {@code nodeRole}. */
public final class NodeList {
    public static final String PLACEHOLDER = "{node}";

    /** PostgreSQL's driver refuses to connect to a server of another role than this option names. */
    public static final Pattern CHOOSES_A_SERVER = Pattern.compile("(?<=[?&])targetServerType=[^&]*&?");

    private static final int MOST_NODES = 64;

    /** A node's name is shown everywhere, so it has no room for the parts of a URL that could hold a secret. */
    private static final Pattern NAME = Pattern.compile("(?!.*://)[\\p{L}\\p{N}._:/\\\\\\[\\]%-]{1,255}");

    private NodeList() {}

    public static boolean isName(String text) {
        return NAME.matcher(text).matches();
    }

    static Cluster parse(FixedSettings fixed) {
        String url = fixed.required(Setting.URL);
        String role = fixed.required(Setting.NODE_ROLE);
        Cluster.Wanted wanted = fixed.choice(Setting.NODE_ROLE, Cluster.Wanted.class);
        boolean needsRoles = wanted == Cluster.Wanted.PRIMARY || wanted == Cluster.Wanted.REPLICA;
        List<String> names = names(requireNonNullElse(fixed.text(Setting.NODES), ""));
        if (names.isEmpty() && url.contains(PLACEHOLDER)) {
            throw new IllegalArgumentException("nodes is required, since url has " + PLACEHOLDER);
        }
        if (names.isEmpty() && needsRoles) {
            throw Refusal.of("nodeRole", role, "it chooses among nodes, which is not set");
        }
        if (!names.isEmpty() && !url.contains(PLACEHOLDER)) {
            throw new IllegalArgumentException("nodes is refused: url must have " + PLACEHOLDER
                    + " where each node belongs, as in jdbc:postgresql://" + PLACEHOLDER + "/orders");
        }
        if (!names.isEmpty() && CHOOSES_A_SERVER.matcher(url).find()) {
            throw new IllegalArgumentException(
                    "nodes is refused: url has targetServerType, which hides nodes from the pool; use nodeRole");
        }
        if (needsRoles && !Dialects.ofUrl(url).knowsRoles()) {
            throw Refusal.of("nodeRole", role, "only PostgreSQL, MariaDB and MySQL can be asked for their role");
        }
        return new Cluster(names, wanted, Boolean.TRUE.equals(fixed.onOff(Setting.READ_ONLY)));
    }

    private static List<String> names(String text) {
        List<String> names = Pattern.compile("[,\\s]+")
                .splitAsStream(text)
                .filter(name -> !name.isEmpty())
                .limit(MOST_NODES + 1)
                .toList();
        if (names.size() > MOST_NODES) {
            throw new IllegalArgumentException("nodes is refused: it may list at most " + MOST_NODES);
        }
        for (int i = 0; i < names.size(); i++) {
            if (!isName(names.get(i))) {
                throw new IllegalArgumentException("nodes is refused: entry " + (i + 1)
                        + " is not a host with its port; write a list such as db1:5432, db2:5432");
            }
            if (names.indexOf(names.get(i)) < i) {
                throw new IllegalArgumentException("nodes is refused: it lists " + names.get(i) + " twice");
            }
        }
        return names;
    }
}
