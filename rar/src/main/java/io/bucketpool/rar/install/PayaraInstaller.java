package io.bucketpool.rar.install;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.bucketpool.internal.text.PoolNames;
import io.bucketpool.internal.text.Shown;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Installs and removes pools, one asadmin command at a time: its scripts have no conditions, and run on past errors.
 */
final class PayaraInstaller {
    private static final String TRANSACTIONS = "configs.config.server-config.transaction-service.";

    /** Without it nothing is recovered. It also starts every pool at boot, and not only at its first use. */
    private static final String RECOVERY = TRANSACTIONS + "automatic-recovery";

    /** Without it, a commit that the server gave up retrying stays in doubt until the next boot. */
    private static final String CLEANUP_SECONDS = TRANSACTIONS + "property.pending-txn-cleanup-interval";

    private final Tool asadmin;

    PayaraInstaller(Tool asadmin) {
        this.asadmin = asadmin;
    }

    /** A pool that is already as its file says is left running. */
    void install(Path rar, List<PoolFile> files) throws IOException, InterruptedException {
        PoolFile.requireDistinct(files, "jndiName", PoolFile::jndiName);
        PoolFile.requireDistinct(files, "poolName", file -> PayaraPool.of(file).entry());
        PayaraDomain domain = read();
        files.forEach(file -> requireFreeNames(domain, file));
        prepare(domain, rar);

        List<PayaraPool> changed = new ArrayList<>();
        List<PayaraPool> added = new ArrayList<>();
        for (PoolFile file : files) {
            PayaraPool pool = PayaraPool.of(file);
            if (!domain.hasEntry(pool.entry())) {
                added.add(pool);
            } else if (!domain.matches(pool)) {
                tryOut(PayaraPool.trialOf(file));
                changed.add(pool);
            } else {
                start(pool);
            }
        }
        add(added);
        for (PayaraPool pool : changed) {
            delete(pool.entry());
            add(List.of(pool));
        }
        System.out.println("Installed and running.");
    }

    void remove(List<String> poolNames) throws IOException, InterruptedException {
        PayaraDomain domain = read();
        for (String poolName : poolNames) {
            String entry = PoolNames.inPayara(poolName);
            if (domain.hasPool(entry, poolName)) {
                delete(entry);
                System.out.println("Removed pool " + Shown.value(poolName) + ".");
            } else {
                System.out.println("There is no pool " + Shown.value(poolName) + ".");
            }
        }
    }

    private static void requireFreeNames(PayaraDomain domain, PoolFile file) {
        String entry = PoolNames.inPayara(file.poolName());
        if (domain.hasEntry(entry) && !domain.hasPool(entry, file.poolName())) {
            throw new IllegalArgumentException(file.path() + ": poolName=" + file.poolName()
                    + " is refused: the server has another connection pool named " + entry);
        }
        if (domain.isTaken(file.jndiName(), entry)) {
            throw new IllegalArgumentException(file.path() + ": jndiName=" + file.jndiName()
                    + " is refused: the server has another resource of that name. Delete that one first");
        }
    }

    private void prepare(PayaraDomain domain, Path rar) throws IOException, InterruptedException {
        if (!domain.hasAdapter()) {
            run("deploy", "--upload=true", "--name=" + PayaraPool.ADAPTER, rar.toString());
        }
        if (!domain.get(RECOVERY).orElse("").equals("true")) {
            run("set", RECOVERY + "=true");
        }
        if (domain.get(CLEANUP_SECONDS).isEmpty()) {
            run("set", CLEANUP_SECONDS + "=60");
        }
    }

    private void tryOut(PayaraPool trial) throws IOException, InterruptedException {
        add(List.of(trial));
        delete(trial.entry());
    }

    /** Adds all or none. */
    private void add(List<PayaraPool> pools) throws IOException, InterruptedException {
        if (pools.isEmpty()) {
            return;
        }
        String report;
        try (SecretFile file = SecretFile.of(PayaraPool.xml(pools), ".xml")) {
            report = run("add-resources", "--upload=true", file.path().toString());
        }
        // That command succeeds whatever it failed to create.
        PayaraDomain domain = read();
        try {
            for (PayaraPool pool : pools) {
                if (!domain.hasEntry(pool.entry())
                        || !domain.boundTo(pool.entry()).containsAll(pool.jndiNames())) {
                    throw new IOException(report);
                }
                start(pool);
            }
        } catch (IOException e) {
            for (PayaraPool pool : pools) {
                if (domain.hasEntry(pool.entry())) {
                    delete(pool.entry());
                }
            }
            throw e;
        }
    }

    /** A ping starts the pool, which checks its settings and its driver, and needs no database. */
    private void start(PayaraPool pool) throws IOException, InterruptedException {
        run("ping-connection-pool", pool.entry());
    }

    private void delete(String entry) throws IOException, InterruptedException {
        run("delete-connector-connection-pool", "--cascade=true", entry);
    }

    private PayaraDomain read() throws IOException, InterruptedException {
        return new PayaraDomain(run("get", "*"));
    }

    private String run(String... arguments) throws IOException, InterruptedException {
        String[] words = Stream.concat(Stream.of("--interactive=false"), Stream.of(arguments))
                .toArray(String[]::new);
        Process process = asadmin.command(words).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.waitFor() != 0) {
            throw new IOException(output.strip());
        }
        return output;
    }
}
