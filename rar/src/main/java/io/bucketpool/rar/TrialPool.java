package io.bucketpool.rar;

import io.bucketpool.BucketPool;
import io.bucketpool.Setting;
import io.bucketpool.internal.access.Internals;
import io.bucketpool.internal.engine.Engine;
import io.bucketpool.internal.install.TrialProtocol;
import io.bucketpool.internal.install.TrialResult;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.jdbc.internal.connect.ApplicationServer;
import io.bucketpool.jdbc.internal.connect.JdbcSettings;
import io.bucketpool.rar.server.ServerQuirks;
import io.bucketpool.rar.xa.Recovery;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * What a trial pool must show before a script puts a pool in another's place: that it can connect, and that its database
 * holds no XA branch in doubt. A server gives a script no way to ask that, except by starting a pool that may refuse.
 *
 * <p>Such a definition has its name in the property {@code preflight}. If it also has a {@code poolName}, that names a running
 * pool, and the trial fails with a list of whatever operators have changed in that one.
 */
final class TrialPool {
    private TrialPool() {}

    /** The settings among a definition's properties. */
    static Map<String, String> settings(Map<String, String> properties) {
        Map<String, String> settings = new TreeMap<>(properties);
        String name = settings.remove(TrialProtocol.NAME_PROPERTY);
        if (name != null) {
            settings.put("poolName", name);
        }
        return settings;
    }

    /** Whether a script has defined this pool only to see that it starts. */
    static boolean isTrial(JdbcSettings settings) {
        return settings.poolName().endsWith(TrialProtocol.SUFFIX)
                && settings.live().count(Setting.MIN_BUCKETS) == 0;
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

    /** Starts the pool, and throws unless it passes and the pool beside it is as it was configured. */
    static JdbcPool start(JdbcSettings settings, ServerQuirks server, Optional<RunningPool> beside) {
        List<String> changes = beside.map(TrialPool::changesOf).orElse(List.of());
        JdbcPool pool;
        try {
            pool = JdbcPool.start(settings, withoutFiles(server));
        } catch (IllegalArgumentException | IllegalStateException e) {
            throw failure(settings, new TrialResult(0, changes, SafeText.message(String.valueOf(e.getMessage()))), e);
        }
        TrialResult result = check(pool, changes, beside);
        if (!result.equals(TrialResult.PASSED)) {
            pool.close();
            throw failure(settings, result, null);
        }
        return pool;
    }

    private static IllegalStateException failure(JdbcSettings settings, TrialResult result, @Nullable Exception cause) {
        String line = result.write(settings.poolName());
        System.setProperty(TrialProtocol.RESULT_PROPERTY, line);
        return new IllegalStateException(line, cause);
    }

    /** What is live or saved, and so not in the configuration that a script can read. */
    private static List<String> changesOf(RunningPool running) {
        BucketPool<?> pool = running.pool().pool();
        Engine<?> engine = Internals.engine(pool);
        Map<String, String> changed = new TreeMap<>(engine.tuning.saved());
        changed.putAll(engine.tuning.changed(pool.settings()));
        List<String> changes = new ArrayList<>();
        changed.forEach((name, value) -> changes.add(name + "=" + value));
        if (engine.pool.database != null && engine.pool.database.hasLiveCredentials()) {
            changes.add("the user and password from rotateCredentials");
        }
        if (running.recovery().hasLeftFirstNode()) {
            changes.add(TrialProtocol.LEFT_FIRST_NODE);
        }
        return changes;
    }

    private static TrialResult check(JdbcPool pool, List<String> changes, Optional<RunningPool> beside) {
        try {
            Internals.engine(pool.pool()).connectUnpooled().close();
            Recovery recovery = new Recovery(pool, ServerQuirks.STANDARD);
            if (recovery.hasNodes()) {
                // A list of URLs may lead only to replicas, which a connect does not show.
                pool.pool().configure(Map.of("borrowTimeoutMillis", "10s", "failFast", "false"));
                pool.getConnection().close();
            }
            int inDoubt = pool.settings().isXa() ? recovery.countInDoubt() : 0;
            if (inDoubt == 0 && beside.isPresent() && beside.get().recovery().keepsFormerNodes()) {
                inDoubt = beside.get().recovery().countInDoubt();
            }
            return TrialResult.of(inDoubt, changes);
        } catch (Exception e) {
            if (e instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            return new TrialResult(0, changes, SafeText.message("it cannot use the database: " + pool.scrub(e)));
        }
    }
}
