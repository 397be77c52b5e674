package io.bucketpool.rar;

import io.bucketpool.internal.access.Internals;
import io.bucketpool.BucketPool;
import io.bucketpool.NodeSnapshot.Finding;
import io.bucketpool.Setting;
import io.bucketpool.internal.install.TrialProtocol;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.jdbc.internal.connect.ApplicationServer;
import io.bucketpool.jdbc.internal.connect.JdbcSettings;
import io.bucketpool.rar.server.ServerQuirks;
import io.bucketpool.rar.xa.BranchId;
import io.bucketpool.rar.xa.Recovery;
import io.bucketpool.rar.xa.Topology;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import javax.transaction.xa.XAException;
import org.jspecify.annotations.Nullable;

/**
 * What a trial pool must show before a script puts a pool in another's place: that it can connect, and that its database
 * holds no XA branch in doubt. A server gives a script no way to ask that, except by starting a pool that may refuse.
 *
 * <p>Such a definition has its name in the property {@code preflight}. If it also has a {@code poolName}, that names a running
 * pool, and the trial fails with a list of whatever operators have changed in that one.
 */
final class TrialPool {
    /** A branch that is only passing through its two phases is gone by the second look. */
    private static final long SECOND_LOOK_MILLIS = 3_000;

    private TrialPool() {}

    /** The settings among a definition's properties. */
    static Map<String, String> settings(Map<String, String> properties) {
        Map<String, String> settings = new TreeMap<>(properties);
        String name = settings.remove("preflight");
        if (name != null) {
            settings.put("poolName", name);
        }
        return settings;
    }

    /** Whether a script has defined this pool only to see that it starts. */
    static boolean isTrial(JdbcSettings settings) {
        return settings.poolName().endsWith(TrialProtocol.SUFFIX)
                && settings.live().get(Setting.MIN_BUCKETS).equals(0);
    }

    /** A trial is to leave no file behind, and to believe nothing that an earlier trial saw of the nodes. */
    static ApplicationServer withoutFiles(ApplicationServer server) {
        return new ApplicationServer() {
            @Override
            public ClassLoader module(String name) {
                return server.module(name);
            }

            @Override
            public Callable<String> credential(String reference) {
                return server.credential(reference);
            }
        };
    }

    /** Starts the pool, and throws unless it passes. */
    static JdbcPool start(JdbcSettings settings, ServerQuirks server, @Nullable String beside) {
        String changes = Optional.ofNullable(beside)
                .flatMap(PoolRegistry::named)
                .flatMap(DefinedPool::running)
                .map(running -> changesOf(running.pool()))
                .orElse("");
        JdbcPool pool;
        try {
            pool = checked(JdbcPool.start(settings, withoutFiles(server)));
        } catch (IllegalArgumentException | IllegalStateException e) {
            throw failure(settings, changes + SafeText.message(String.valueOf(e.getMessage())), e);
        }
        if (!changes.isEmpty()) {
            pool.close();
            throw failure(settings, changes, null);
        }
        return pool;
    }

    private static IllegalStateException failure(JdbcSettings settings, String reason, @Nullable Exception cause) {
        String verdict = "Preflight of " + settings.poolName() + " failed: " + reason;
        // WildFly tells its command line only that the adapter did not start.
        System.setProperty("bucketpool.preflight", verdict);
        return new IllegalStateException(verdict, cause);
    }

    /** What is live or saved, and so not in the configuration that a script can read. */
    private static String changesOf(JdbcPool running) {
        BucketPool<?> pool = running.pool();
        Map<String, String> configured = pool.configuredSettings().toMap();
        Map<String, String> changed = new TreeMap<>(pool.savedSettings());
        pool.settings().toMap().forEach((name, value) -> {
            if (!value.equals(configured.get(name))) {
                changed.put(name, value);
            }
        });
        List<String> changes = new ArrayList<>();
        changed.forEach((name, value) -> changes.add(name + "=" + value));
        if (pool.hasLiveCredentials()) {
            changes.add("the user and password from rotateCredentials");
        }
        Topology findings = Topology.of(running);
        if (!findings.areIndependent() && (findings.is(0, Finding.ABANDONED) || findings.is(0, Finding.DISPUTED))) {
            changes.add(TrialProtocol.LEFT_FIRST_NODE);
        }
        return changes.isEmpty() ? "" : "changed while running <" + String.join(", ", changes) + "> ";
    }

    private static JdbcPool checked(JdbcPool pool) {
        String verdict;
        try {
            Internals.engine(pool.pool()).connectUnpooled().close();
            requireServingNode(pool);
            long inDoubt = pool.settings().isXa() ? inDoubt(new Recovery(pool, ServerQuirks.STANDARD)) : 0;
            if (inDoubt == 0) {
                return pool;
            }
            verdict = "XA branches in doubt in the database: " + inDoubt;
        } catch (Exception e) {
            if (e instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            verdict = "it cannot use the database: " + pool.scrub(e);
        }
        pool.close();
        throw new IllegalStateException(verdict);
    }

    /** A list of URLs may lead only to replicas, which a connect does not show. */
    private static void requireServingNode(JdbcPool pool) throws SQLException {
        if (!pool.settings().cluster().nodes().isEmpty()) {
            pool.pool().configure(Map.of("borrowTimeoutMillis", "10s", "failFast", "false"));
            pool.getConnection().close();
        }
    }

    private static long inDoubt(Recovery recovery) throws XAException, InterruptedException {
        List<BranchId> first = recovery.listInDoubt().stream().map(BranchId::of).toList();
        if (first.isEmpty()) {
            return 0;
        }
        Thread.sleep(SECOND_LOOK_MILLIS);
        return recovery.listInDoubt().stream()
                .map(BranchId::of)
                .filter(first::contains)
                .count();
    }
}
