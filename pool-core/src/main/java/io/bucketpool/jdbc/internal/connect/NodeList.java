package io.bucketpool.jdbc.internal.connect;

import static java.util.Objects.requireNonNullElse;

import io.bucketpool.Setting;
import io.bucketpool.internal.settings.Cluster;
import io.bucketpool.internal.settings.FixedSettings;
import io.bucketpool.internal.settings.NodeNames;
import io.bucketpool.internal.settings.NodesFile;
import io.bucketpool.internal.text.Refusal;
import io.bucketpool.jdbc.internal.dialect.Dialect;
import io.bucketpool.jdbc.internal.dialect.Dialects;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** Reads the settings {@code nodes}, {@code nodesFile} and {@code nodeRole}. The file is read only when a pool starts. */
public final class NodeList {
    public static final String PLACEHOLDER = "{node}";

    /** PostgreSQL's driver refuses to connect to a server of another role than this option names. */
    public static final Pattern CHOOSES_A_SERVER = Pattern.compile("(?<=[?&])targetServerType=[^&]*&?");

    private NodeList() {}

    static Cluster parse(FixedSettings fixed) {
        String url = fixed.required(Setting.URL);
        String role = fixed.required(Setting.NODE_ROLE);
        Cluster.Wanted wanted = fixed.choice(Setting.NODE_ROLE, Cluster.Wanted.class);
        List<String> names = NodeNames.parse(
                requireNonNullElse(fixed.text(Setting.NODES), ""),
                reason -> new IllegalArgumentException("nodes is refused: " + reason));
        Path file = fixed.file(Setting.NODES_FILE);
        if (file != null && !names.isEmpty()) {
            throw new IllegalArgumentException("nodes and nodesFile are refused together: give one of the two");
        }
        if (file != null || !names.isEmpty()) {
            checkUrl(url, file == null ? Setting.NODES : Setting.NODES_FILE);
        } else if (url.contains(PLACEHOLDER)) {
            throw new IllegalArgumentException("nodes is required, or else nodesFile, since url has " + PLACEHOLDER);
        } else if (needsRoles(wanted)) {
            throw Refusal.of("nodeRole", role, "it chooses among nodes, which is not set");
        }
        checkRole(wanted, Dialects.ofUrl(url));
        return new Cluster(
                names,
                file == null ? null : new NodesFile(file),
                wanted,
                Boolean.TRUE.equals(fixed.onOff(Setting.READ_ONLY)));
    }

    /** Refuses a {@code nodeRole} that the database cannot be asked for. If the URL does not tell, each login must. */
    public static void checkRole(Cluster.Wanted wanted, Dialect dialect) {
        if (needsRoles(wanted) && !dialect.knowsRoles() && !Dialects.isUntold(dialect)) {
            throw Refusal.of(
                    "nodeRole",
                    wanted.name().toLowerCase(Locale.ROOT),
                    "only PostgreSQL, MariaDB and MySQL can be asked for their role");
        }
    }

    private static boolean needsRoles(Cluster.Wanted wanted) {
        return wanted == Cluster.Wanted.PRIMARY || wanted == Cluster.Wanted.REPLICA;
    }

    private static void checkUrl(String url, Setting given) {
        if (!url.contains(PLACEHOLDER)) {
            throw new IllegalArgumentException(given.key() + " is refused: url must have " + PLACEHOLDER
                    + " where each node belongs, as in jdbc:postgresql://" + PLACEHOLDER + "/orders");
        }
        if (CHOOSES_A_SERVER.matcher(url).find()) {
            throw new IllegalArgumentException(given.key()
                    + " is refused: url has targetServerType, which hides nodes from the pool; use nodeRole");
        }
    }
}
