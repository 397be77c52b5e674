package io.bucketpool.installer.adoption;

import io.bucketpool.Setting;
import io.bucketpool.installer.pool.PoolFile;
import io.bucketpool.installer.pool.TrialRunner;
import io.bucketpool.internal.install.ProtectedSettings;
import io.bucketpool.internal.install.TrialProtocol;
import io.bucketpool.internal.install.TrialResult;
import io.bucketpool.internal.text.SafeText;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;

/**
 * What must hold before the original takes the pool's place again: it can connect, nothing is in doubt, and it leads where
 * the pool does. The pool may have been changed many times since adoption, and the original knows nothing of that.
 *
 * @param original the pool that would equal the original today
 * @param lostNames the pool's JNDI names that the original does not have
 */
public record UndoCheck(TrialRunner trial, PoolFile pool, AdoptionPlan original, List<String> lostNames) {
    /** With another value of one of these, a connect can succeed and the applications' work still go astray. */
    private static final List<String> DECISIVE =
            List.of("url", "nodes", "nodesFile", "user", "schema", "xaDataSourceClass");

    private static final String FORCE = "--force goes back all the same.";

    /**
     * Prints what going back would drop, and throws if it is unsafe.
     *
     * @param force lets everything pass but a branch in doubt
     */
    public void check(boolean force) throws IOException, InterruptedException {
        Map<String, String> before = original.settings();
        Set<String> differing = new TreeSet<>(pool.settings().keySet());
        differing.addAll(before.keySet());
        differing.removeIf(name -> Objects.equals(pool.settings().get(name), before.get(name)));
        TrialResult result = tryOriginal();

        List<String> dropped = new ArrayList<>();
        differing.forEach(name -> dropped.add(describe(name, before)));
        lostNames.forEach(name -> dropped.add("the JNDI name " + SafeText.value(name)));
        result.changes().forEach(change -> dropped.add(change + ", set by an operator"));
        if (!dropped.isEmpty()) {
            System.out.println("Going back drops what the pool has and the original does not:");
            dropped.forEach(change -> System.out.println("  - " + change));
        }

        result.requireNoneInDoubt();
        List<String> decisive = DECISIVE.stream().filter(differing::contains).toList();
        if (!result.passed() || !decisive.isEmpty()) {
            trial.requireNoneLeftBehind(pool);
        }
        if (!force && !result.passed()) {
            throw new IOException("Nothing was changed, because a trial of the original failed: " + result.reason()
                    + "\nIf the password has changed since adoption, give the original the new one and try again. "
                    + FORCE);
        }
        if (!force && result.changes().contains(TrialProtocol.LEFT_FIRST_NODE)) {
            throw new IOException("Nothing was changed, because the original would use its first URL, which is no"
                    + " longer the true primary. Put the true primary first among its URLs, and add --force.");
        }
        if (!force && !decisive.isEmpty()) {
            throw new IOException("Nothing was changed, because the pool and the original differ in " + decisive
                    + ", so the applications' work could go elsewhere. Make the original the same and try again. "
                    + FORCE);
        }
    }

    private TrialResult tryOriginal() throws IOException, InterruptedException {
        PoolFile equal;
        try {
            equal = PoolFile.of(pool.origin(), "", original.settings()).connectionOnly();
        } catch (IllegalArgumentException e) {
            return TrialResult.failed(String.valueOf(e.getMessage()));
        }
        return trial.run(equal, pool.poolName());
    }

    /** SQL may hold a secret too. */
    private String describe(String name, Map<String, String> before) {
        if (ProtectedSettings.NAMES.contains(name)
                || name.endsWith("Sql")
                || Setting.named(name).isEmpty()) {
            return SafeText.value(name) + ", which is not shown";
        }
        return name + "=" + SafeText.value(pool.settings().getOrDefault(name, "the default")) + ", in place of "
                + SafeText.value(before.getOrDefault(name, "the default"));
    }
}
