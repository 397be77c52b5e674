package io.bucketpool.installer.payara;

import static io.bucketpool.installer.payara.PayaraDomain.JDBC_RESOURCES;
import static io.bucketpool.installer.payara.PayaraDomain.OWN_SERVER;

import io.bucketpool.installer.adoption.Adoption;
import io.bucketpool.installer.adoption.AdoptionPlan;
import io.bucketpool.installer.adoption.UndoCheck;
import io.bucketpool.installer.cli.Arguments;
import io.bucketpool.installer.pool.PoolFile;
import io.bucketpool.internal.text.PoolNames;
import io.bucketpool.internal.text.SafeText;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Adoption in a Payara domain's own server. The new pool needs the original's name, so the original and its resources are
 * first copied to other names, which no server refers to. The applications are stopped for the change.
 *
 * <p>Payara has no batches. So {@link #restore} starts from whatever it finds, and ends any failure of either direction.
 */
public final class PayaraAdoption implements Adoption {
    private static final String KEPT_POOL = "-before-bucketpool";
    private static final String KEPT_RESOURCE = "before-bucketpool/";

    private final Asadmin asadmin;
    private final PayaraInstaller installer;
    private final PayaraCopier copier;
    private final Path rar;
    private final PayaraDomain domain;
    private final PayaraApplications applications;
    private final String name;
    private final String kept;
    private final String entry;
    /** The domain's folder, if it is to be restarted. */
    private final Optional<Path> restarted;
    /** The settings of the server's services that would go on using the old data source. */
    private final List<String> holders;

    public PayaraAdoption(Arguments arguments, Path rar, String nameOrJndiName)
            throws IOException, InterruptedException {
        this.asadmin = new Asadmin(arguments);
        this.installer = new PayaraInstaller(arguments);
        this.copier = new PayaraCopier(asadmin);
        this.rar = rar;
        domain = asadmin.read();
        applications = new PayaraApplications(asadmin, domain);
        name = poolName(domain, nameOrJndiName);
        kept = name + KEPT_POOL;
        entry = PoolNames.inPayara(name);
        holders = PayaraServices.of(domain)
                .holding(Stream.concat(domain.jdbcNamesOf(name).stream(), domain.boundTo(entry).stream())
                        .toList());
        restarted = arguments.has("--restart") && !holders.isEmpty() ? Optional.of(asadmin.folder()) : Optional.empty();
    }

    private static String poolName(PayaraDomain domain, String given) {
        List<String> pools = domain.names(PayaraDomain.JDBC_POOLS, "name").stream()
                .map(PayaraAdoption::unkept)
                .distinct()
                .toList();
        if (pools.contains(given)) {
            return given;
        }
        return domain.get(JDBC_RESOURCES + given + ".pool-name")
                .or(() -> domain.get(JDBC_RESOURCES + KEPT_RESOURCE + given + ".pool-name"))
                .map(PayaraAdoption::unkept)
                .orElseThrow(() -> new IllegalArgumentException("There is no JDBC pool or resource named "
                        + SafeText.value(given) + ". This domain's pools are " + pools + "."));
    }

    private static String unkept(String pool) {
        return pool.replaceFirst(KEPT_POOL + "$", "");
    }

    @Override
    public AdoptionPlan plan() {
        if (domain.hasJdbcPool(kept)) {
            throw new IllegalArgumentException(name + " is adopted already. --undo puts it back.");
        }
        List<String> jndiNames = domain.jdbcNamesOf(name);
        if (jndiNames.isEmpty()) {
            throw new IllegalArgumentException(name + " has no JDBC resource, so no application can be using it.");
        }
        AdoptionPlan plan = PayaraJdbcPool.in(domain, name).plan(jndiNames.get(0));
        jndiNames.stream().skip(1).forEach(other -> plan.note("It is also bound as " + other + "."));
        for (String jndiName : jndiNames) {
            if (!domain.targetsOf(jndiName).equals(List.of(OWN_SERVER))) {
                plan.refuse(jndiName + " is on " + domain.targetsOf(jndiName)
                        + ", and adoption is only for the domain's own server");
            } else if (!domain.isEnabled(jndiName)) {
                plan.refuse(jndiName + " is disabled");
            }
            PayaraServices.of(domain).judge(jndiName, plan);
        }
        if (!holders.isEmpty() && restarted.isEmpty()) {
            plan.refuse(needOfRestart());
        }
        if (!domain.under(PayaraDomain.JDBC_POOLS + name + ".security-map.").isEmpty()) {
            plan.refuse("it has a security map, and a pool has one user");
        }
        if (!entry.equals(name) && domain.hasEntry(entry)) {
            plan.refuse("the server has another connection pool named " + entry);
        }
        return plan;
    }

    @Override
    @SuppressWarnings("UnusedException") // Its message may hold secrets.
    public void replace(PoolFile pool) throws IOException, InterruptedException {
        if (pool.isXa()) {
            XaServerName.requireUnique(domain);
        }
        installer.deploy(domain, rar, OWN_SERVER);
        installer.run(pool, "").requirePassed();
        List<String> jndiNames = domain.jdbcNamesOf(name);
        System.out.println("The new pool can connect. Restarting the applications.");
        try {
            copier.copyPool(domain, name, kept);
            for (String jndiName : jndiNames) {
                copier.copyResource(domain, jndiName, KEPT_RESOURCE + jndiName, kept, "domain");
            }
            installer.enableRecovery(domain, OWN_SERVER);
            applications.stop();
            asadmin.run("delete-jdbc-connection-pool", "--cascade=true", name);
            installer.add(List.of(new PayaraPool(entry, jndiNames, pool.settings())), List.of(OWN_SERVER));
            resume();
        } catch (IOException e) {
            throw new IOException(pool.scrub(String.valueOf(e.getMessage())) + "\n" + goBack());
        }
    }

    @Override
    public boolean isAdopted() {
        return domain.hasJdbcPool(kept) || PayaraApplications.areStopped(domain);
    }

    @Override
    public Optional<UndoCheck> undoCheck() {
        if (!domain.hasPool(entry, name) || !domain.hasJdbcPool(kept)) {
            return Optional.empty();
        }
        if (!holders.isEmpty() && restarted.isEmpty()) {
            throw new IllegalArgumentException("Nothing was changed, because " + needOfRestart() + ".");
        }
        PayaraJdbcPool copy = PayaraJdbcPool.in(domain, kept);
        List<String> keptNames = domain.jdbcNamesOf(kept);
        return Optional.of(new UndoCheck(
                installer,
                domain.pool(entry),
                new PayaraJdbcPool(name, copy.attributes(), copy.properties()).plan(""),
                domain.boundTo(entry).stream()
                        .filter(jndiName -> !keptNames.contains(KEPT_RESOURCE + jndiName))
                        .toList()));
    }

    @Override
    public void undo() throws IOException, InterruptedException {
        restore(domain);
        System.out.println("Put back: " + SafeText.value(name) + " is the server's own pool again.");
    }

    private String goBack() throws InterruptedException {
        try {
            restore(asadmin.read());
            return "The original pool is in place.";
        } catch (IOException e) {
            return "Going back failed too, so run this again with --undo: " + e.getMessage();
        }
    }

    /** A kept resource shows that the kept pool is a whole copy, since it is made after that. */
    private void restore(PayaraDomain now) throws IOException, InterruptedException {
        List<String> keptNames = now.jdbcNamesOf(kept);
        if (!keptNames.isEmpty()) {
            if (now.hasPool(entry, name)) {
                applications.stop();
                installer.delete(now, entry);
            }
            copier.copyPool(now, kept, name);
            for (String keptName : keptNames) {
                copier.copyResource(now, keptName, keptName.substring(KEPT_RESOURCE.length()), name, OWN_SERVER);
            }
        }
        if (now.hasJdbcPool(kept)) {
            asadmin.run("delete-jdbc-connection-pool", "--cascade=true", kept);
        }
        resume();
    }

    /** A restart returns while the server is still loading applications, and one that is enabled then is loaded twice and fails. */
    private void resume() throws IOException, InterruptedException {
        applications.start();
        if (restarted.isPresent()) {
            System.out.println("Restarting the domain.");
            asadmin.restart(restarted.get());
        }
    }

    private String needOfRestart() {
        return "the server keeps the data source for " + holders + " until it stops."
                + " Add --restart, and the script will run restart-domain";
    }
}
