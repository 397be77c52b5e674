package io.bucketpool.internal.judging;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** {@link Knowledge} as the keys and values of a file, which CONTRIBUTING.md describes. Later releases must read them. */
public final class StoredKnowledge {
    private static final String NODE = "node.";

    private StoredKnowledge() {}

    public static Map<String, String> write(Knowledge known) {
        Map<String, String> facts = new TreeMap<>();
        for (int number = 0; number < known.servers.size(); number++) {
            KnownServer server = known.servers.get(number);
            String prefix = "server." + number + ".";
            facts.put(prefix + "id", server.id);
            facts.put(prefix + "startedAt", Long.toString(server.startedAt));
            facts.put(prefix + "system", server.system);
            facts.put(prefix + "timeline", Long.toString(server.timeline));
            facts.put(prefix + "resets", Long.toString(server.resets));
            facts.put(prefix + "claims", Boolean.toString(server.claims));
            facts.put(prefix + "followed", Boolean.toString(server.followed));
            facts.put(prefix + "fenced", Boolean.toString(server.fenced));
            facts.put(prefix + "passedOver", Boolean.toString(server.passedOver));
        }
        known.byNode.forEach((node, server) -> facts.put(NODE + node, Integer.toString(known.servers.indexOf(server))));
        facts.put("onlyReplicas", Boolean.toString(known.onlyReplicas));
        if (known.primary != null) {
            facts.put("primary", Integer.toString(known.servers.indexOf(known.primary)));
            facts.put("primary.mayReplicate", Boolean.toString(known.mayReplicate));
            facts.put("primary.topTimeline", Long.toString(known.topTimeline));
            facts.put("primary.writer", known.writer);
            facts.put("primary.firstWrites", Long.toString(known.firstWrites));
            facts.put("primary.sharedWrites", Long.toString(known.sharedWrites));
        }
        return facts;
    }

    /**
     * Reads what is known of these nodes. If the primary's node is no longer among them, an operator has pointed the pool
     * elsewhere, and nothing is known.
     *
     * @param keepsPrimary takes no such word from the list, since a program may have written it while the primary was away
     * @throws IllegalArgumentException if a key is missing or a value is wrong
     */
    public static Knowledge read(Map<String, String> facts, List<String> nodes, boolean keepsPrimary) {
        Knowledge known = new Knowledge();
        while (facts.containsKey("server." + known.servers.size() + ".id")) {
            known.servers.add(server(facts, "server." + known.servers.size() + "."));
        }
        List<KnownServer> unlisted = new ArrayList<>();
        for (String key : facts.keySet()) {
            if (key.startsWith(NODE) && nodes.contains(key.substring(NODE.length()))) {
                known.byNode.put(key.substring(NODE.length()), numbered(facts, key, known));
            } else if (key.startsWith(NODE)) {
                unlisted.add(numbered(facts, key, known));
            }
        }
        known.onlyReplicas = !facts.isEmpty() && flag(facts, "onlyReplicas") && known.byNode.size() == nodes.size();
        if (facts.containsKey("primary")) {
            known.primary = numbered(facts, "primary", known);
            known.primaries = 1;
            known.mayReplicate = flag(facts, "primary.mayReplicate");
            known.topTimeline = number(facts, "primary.topTimeline");
            known.writer = text(facts, "primary.writer");
            known.firstWrites = number(facts, "primary.firstWrites");
            known.sharedWrites = number(facts, "primary.sharedWrites");
        }
        if (keepsPrimary) {
            (known.primary == null ? known.servers : List.of(known.primary))
                    .forEach(server -> server.unlisted = !known.byNode.containsValue(server));
            return known;
        }
        boolean takenOut = unlisted.contains(known.primary) && !known.byNode.containsValue(known.primary);
        return takenOut || known.byNode.isEmpty() ? new Knowledge() : known;
    }

    private static KnownServer server(Map<String, String> facts, String prefix) {
        KnownServer server = new KnownServer();
        server.id = text(facts, prefix + "id");
        server.startedAt = number(facts, prefix + "startedAt");
        server.system = text(facts, prefix + "system");
        server.timeline = number(facts, prefix + "timeline");
        server.resets = number(facts, prefix + "resets");
        server.claims = flag(facts, prefix + "claims");
        server.followed = flag(facts, prefix + "followed");
        server.fenced = flag(facts, prefix + "fenced");
        server.passedOver = flag(facts, prefix + "passedOver");
        return server;
    }

    private static KnownServer numbered(Map<String, String> facts, String key, Knowledge known) {
        long number = number(facts, key);
        if (number >= known.servers.size()) {
            throw new IllegalArgumentException(key + " names a server that it does not describe");
        }
        return known.servers.get((int) number);
    }

    private static boolean flag(Map<String, String> facts, String key) {
        return Boolean.parseBoolean(matching(facts, key, "true|false"));
    }

    private static long number(Map<String, String> facts, String key) {
        return Long.parseLong(matching(facts, key, "[0-9]{1,18}"));
    }

    private static String text(Map<String, String> facts, String key) {
        return matching(facts, key, "(?s).*");
    }

    private static String matching(Map<String, String> facts, String key, String pattern) {
        String value = facts.get(key);
        if (value == null || !value.matches(pattern)) {
            throw new IllegalArgumentException(key + " is missing or wrong");
        }
        return value;
    }
}
