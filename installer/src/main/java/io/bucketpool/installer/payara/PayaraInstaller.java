package io.bucketpool.installer.payara;

import static io.bucketpool.installer.payara.PayaraDomain.OWN_SERVER;
import static io.bucketpool.installer.payara.PayaraDomain.transactionsOf;

import io.bucketpool.installer.cli.Arguments;
import io.bucketpool.installer.pool.PoolFile;
import io.bucketpool.installer.pool.TrialRunner;
import io.bucketpool.internal.install.TrialResult;
import io.bucketpool.internal.text.PoolNames;
import io.bucketpool.internal.text.SafeText;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Installs and removes pools in a running domain. Only the domain's own server can be made to start a pool, so only there
 * is a pool tried out.
 */
public final class PayaraInstaller implements TrialRunner {
    /** Without it nothing is recovered. It also starts every pool at boot, and not only at its first use. */
    static final String RECOVERY = "automatic-recovery";
    /** Without it, a commit that the server gave up retrying stays in doubt until the next boot. */
    static final String CLEANUP_SECONDS = "property.pending-txn-cleanup-interval";

    private static final List<String> ONLY_OWN = List.of(OWN_SERVER);

    private final Asadmin asadmin;

    public PayaraInstaller(Arguments arguments) {
        asadmin = new Asadmin(arguments);
    }

    /** A pool that is already as its file says is left running. A pool stays on the targets that it had. */
    public void install(Path rar, List<PoolFile> files, Optional<String> givenTarget)
            throws IOException, InterruptedException {
        String target = givenTarget.orElse(OWN_SERVER);
        PayaraPool.allOf(files);
        PayaraDomain domain = asadmin.read();
        files.forEach(file -> requireFreeNames(domain, file));
        if (target.equals(OWN_SERVER) && files.stream().anyMatch(PoolFile::isXa)) {
            XaServerName.requireUnique(domain);
        }
        deploy(domain, rar, target);
        enableRecovery(domain, target);
        List<PayaraPool> changed = new ArrayList<>();
        List<PayaraPool> added = new ArrayList<>();
        for (PoolFile file : files) {
            PayaraPool pool = domain.withOtherNames(PayaraPool.of(file));
            if (!domain.hasEntry(pool.entry())) {
                added.add(pool);
            } else if (domain.matches(pool)) {
                offer(pool, domain.targetsOf(file.jndiName()), List.of(target));
            } else {
                if (!domain.pool(pool.entry()).recoversAs(file)) {
                    requireNoneLeftBehind(domain, pool.entry());
                }
                if (target.equals(OWN_SERVER)) {
                    tryOut(file.trialSettings());
                }
                changed.add(pool);
            }
        }
        if (!added.isEmpty()) {
            add(added, List.of(target));
        }
        for (PayaraPool pool : changed) {
            Stream<String> had = domain.boundTo(pool.entry()).stream().flatMap(name -> domain.targetsOf(name).stream());
            delete(domain, pool.entry());
            add(List.of(pool), Stream.concat(had, Stream.of(target)).distinct().toList());
        }
        System.out.println(
                target.equals(OWN_SERVER)
                        ? "Installed and running."
                        : "Installed. Each instance starts a pool at its first use, and at every boot.");
    }

    public void remove(List<String> poolNames, boolean force) throws IOException, InterruptedException {
        PayaraDomain domain = asadmin.read();
        for (String poolName : force ? List.<String>of() : poolNames) {
            requireNoneLeftBehind(domain, PoolNames.inPayara(poolName));
        }
        for (String poolName : poolNames) {
            String entry = PoolNames.inPayara(poolName);
            if (domain.hasPool(entry, poolName)) {
                delete(domain, entry);
                System.out.println("Removed pool " + SafeText.value(poolName) + ".");
            } else {
                System.out.println("There is no pool " + SafeText.value(poolName) + ".");
            }
        }
    }

    void deploy(PayaraDomain domain, Path rar, String target) throws IOException, InterruptedException {
        String reference = domain.addressOf(target) + "application-ref." + PayaraPool.ADAPTER + ".ref";
        if (!domain.hasAdapter()) {
            asadmin.run(
                    "deploy", "--upload=true", "--target=" + target, "--name=" + PayaraPool.ADAPTER, rar.toString());
        } else if (domain.get(reference).isEmpty()) {
            asadmin.run("create-application-ref", "--target=" + target, PayaraPool.ADAPTER);
        }
    }

    void enableRecovery(PayaraDomain domain, String target) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of("set"));
        for (String config : domain.configsOf(target)) {
            String transactions = transactionsOf(config);
            if (!domain.get(transactions + RECOVERY).orElse("").equals("true")) {
                command.add(transactions + RECOVERY + "=true");
            }
            if (domain.get(transactions + CLEANUP_SECONDS).isEmpty()) {
                command.add(transactions + CLEANUP_SECONDS + "=60");
            }
        }
        if (command.size() > 1) {
            asadmin.run(command.toArray(String[]::new));
        }
    }

    @Override
    public TrialResult run(PoolFile pool, String beside) throws IOException, InterruptedException {
        String trial = TrialRunner.newName();
        try {
            tryOut(pool.preflightSettings(trial, beside));
            return TrialResult.PASSED;
        } catch (IOException e) {
            return TrialResult.read(trial, String.valueOf(e.getMessage()), pool::scrub);
        }
    }

    private void requireNoneLeftBehind(PayaraDomain domain, String entry) throws IOException, InterruptedException {
        if (domain.boundTo(entry).stream()
                .anyMatch(name -> domain.targetsOf(name).contains(OWN_SERVER))) {
            requireNoneLeftBehind(domain.pool(entry));
        }
    }

    /** Starts a pool with these settings and deletes it again, or throws. */
    private void tryOut(Map<String, String> settings) throws IOException, InterruptedException {
        PayaraPool trial = new PayaraPool("bucketpool-trial", List.of(), settings);
        PayaraDomain domain = asadmin.read();
        if (domain.hasEntry(trial.entry())) {
            // A script was interrupted. Payara would keep that trial, and it would be tried in place of this one.
            delete(domain, trial.entry());
        }
        delete(add(List.of(trial), ONLY_OWN), trial.entry());
    }

    /** Adds all or none, and returns the domain with them. */
    PayaraDomain add(List<PayaraPool> pools, List<String> targets) throws IOException, InterruptedException {
        // The command knows no deployment groups, so other targets get their references afterwards.
        boolean onlyOwn = targets.equals(ONLY_OWN);
        String report = asadmin.addResources(PayaraPool.xml(pools), onlyOwn ? OWN_SERVER : "domain");
        PayaraDomain domain = asadmin.read();
        try {
            for (PayaraPool pool : pools) {
                if (!domain.hasEntry(pool.entry())
                        || !domain.boundTo(pool.entry()).containsAll(pool.jndiNames())) {
                    throw new IOException(report);
                }
                offer(pool, onlyOwn ? ONLY_OWN : List.of(), targets);
            }
            return domain;
        } catch (IOException e) {
            PayaraDomain partial = asadmin.read();
            for (PayaraPool pool : pools) {
                if (partial.get(PayaraDomain.POOLS + pool.entry() + ".name").isPresent()) {
                    delete(partial, pool.entry());
                }
            }
            throw e;
        }
    }

    /** Payara would leave the references of other targets behind. */
    void delete(PayaraDomain domain, String entry) throws IOException, InterruptedException {
        for (String jndiName : domain.boundTo(entry)) {
            for (String target : domain.targetsOf(jndiName)) {
                if (!target.equals(OWN_SERVER)) {
                    asadmin.run("delete-resource-ref", "--target=" + target, jndiName);
                }
            }
        }
        asadmin.run("delete-connector-connection-pool", "--cascade=true", entry);
    }

    /** Gives the pool to those targets that lack it. A ping starts it, which checks its settings and its driver. */
    private void offer(PayaraPool pool, List<String> having, List<String> targets)
            throws IOException, InterruptedException {
        for (String target : targets) {
            for (String jndiName : having.contains(target) ? List.<String>of() : pool.jndiNames()) {
                asadmin.run("create-resource-ref", "--target=" + target, jndiName);
            }
        }
        if (targets.contains(OWN_SERVER)) {
            asadmin.run("ping-connection-pool", pool.entry());
        }
    }

    private static void requireFreeNames(PayaraDomain domain, PoolFile file) {
        String entry = PoolNames.inPayara(file.poolName());
        if (domain.hasEntry(entry) && !domain.hasPool(entry, file.poolName())) {
            throw new IllegalArgumentException(file.origin() + ": poolName=" + file.poolName()
                    + " is refused: the server has another connection pool named " + entry);
        }
        if (domain.isTaken(file.jndiName(), entry)) {
            throw new IllegalArgumentException(file.origin() + ": jndiName=" + file.jndiName()
                    + " is refused: the server has another resource of that name. Adopt that one, or delete it first");
        }
    }
}
