package io.bucketpool.jdbc.internal.cluster;

import static java.util.stream.Collectors.toMap;

import io.bucketpool.internal.spi.History;
import io.bucketpool.internal.text.SafeText;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Reads the global transaction ids of MariaDB and MySQL as a {@link History}. */
final class Gtids {
    /** A domain, a writer, and a number that counts up within the domain. */
    private static final Pattern MARIADB = Pattern.compile("(\\d+)-(\\d+)-(\\d{1,18})");

    /** A writer, and the ranges of its transactions that have no tag. */
    private static final Pattern MYSQL = Pattern.compile("([0-9a-f-]{36})(:[0-9][0-9:-]*)");

    private Gtids() {}

    /**
     * Reads MariaDB's. A replica need not log what it applies, so both lists count.
     *
     * @param logged the last of each writer in each domain, in its own binary log
     * @param replicated the last in each domain that it has applied as a replica
     * @param writer its {@code server_id}, or an empty string if it has no binary log
     */
    static History ofMariaDb(String logged, String replicated, String writer, boolean replica) {
        String all = replica ? replicated : logged + "," + replicated;
        Map<String, Long> domains = lastInEachDomain(all);
        Map<String, Map<String, Long>> byWriter = new HashMap<>();
        for (MatchResult id : MARIADB.matcher(all).results().toList()) {
            byWriter.computeIfAbsent(id.group(2), first -> new HashMap<>())
                    .merge("domain " + id.group(1), Long.parseLong(id.group(3)), Math::max);
        }
        // After RESET MASTER, its replicas get lower numbers than those that it has applied.
        Map<String, Long> offered = new HashMap<>(domains);
        offered.putAll(lastInEachDomain(replica ? "" : logged));
        Map<String, Long> writes = new HashMap<>();
        byWriter.forEach((some, own) -> writes.put(some, own.values().stream().reduce(0L, Long::sum)));
        boolean ownsLatest =
                byWriter.getOrDefault(writer, Map.of()).entrySet().stream().anyMatch(domains.entrySet()::contains);
        return new History("", 0, domains, offered, writes, writer, ownsLatest, shown(all));
    }

    /** Reads MySQL's, which do not say in what order two writers wrote. */
    static History ofMySql(String executed, String writer, boolean replica) {
        Map<String, Long> writes = new HashMap<>();
        MYSQL.matcher(executed.toLowerCase(Locale.ROOT))
                .results()
                .forEach(ids -> writes.put(ids.group(1), lastOf(ids.group(2).split("[:-]"))));
        if (replica) {
            writes.remove(writer);
        }
        return new History("", 0, writes, writes, writes, writer, writes.containsKey(writer), shown(executed));
    }

    private static Map<String, Long> lastInEachDomain(String ids) {
        return MARIADB.matcher(ids)
                .results()
                .collect(toMap(id -> "domain " + id.group(1), id -> Long.parseLong(id.group(3)), Math::max));
    }

    private static long lastOf(String[] numbers) {
        return Long.parseLong(numbers[numbers.length - 1]);
    }

    private static String shown(String ids) {
        return SafeText.value(ids.replaceAll("\\s|^,|,$", ""));
    }
}
