package io.bucketpool.installer.wildfly;

import static io.bucketpool.installer.wildfly.WildFlyScript.STANDALONE;
import static io.bucketpool.installer.wildfly.WildFlyScript.quote;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.bucketpool.installer.adoption.Adoption;
import io.bucketpool.installer.adoption.AdoptionPlan;
import io.bucketpool.installer.adoption.UndoCheck;
import io.bucketpool.installer.cli.Arguments;
import io.bucketpool.installer.pool.PoolFile;
import io.bucketpool.installer.pool.TrialRunner;
import io.bucketpool.internal.text.PoolNames;
import io.bucketpool.internal.text.SafeText;
import java.io.IOException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Adoption in a running standalone WildFly. One batch retires the datasource and adds the pool, and a reload then gives
 * the applications the new one. The batch also records the retired attributes' old values, in a system property.
 */
public final class WildFlyAdoption implements Adoption {
    private static final String BOOT_ERRORS = "/core-service=management:read-boot-errors";

    /** A transaction that had one branch will have two, and PostgreSQL prepares none unless it is told to. */
    private static final String REQUIRE_TWO_PHASES =
            "DO 'BEGIN IF current_setting(''max_prepared_transactions'') = ''0''"
                    + " THEN RAISE ''a batch job will need two-phase commit, and max_prepared_transactions is 0''; END IF; END'";

    /** The suspension lets requests finish, and the reload ends it. */
    private static final String SWITCH = """
            batch
            %s
            run-batch
            :suspend(suspend-timeout=30)
            reload
            """;

    /**
     * Removing a running pool would take the applications down with it, so that happens while nothing runs. The record goes
     * last, so that a script that was cut short can be run again.
     */
    private static final String RESTORE = """
            if (result == NORMAL) of :read-attribute(name=running-mode)
            :suspend(suspend-timeout=30)
            end-if
            reload --start-mode=admin-only
            batch
            %s
            run-batch
            reload --start-mode=normal
            %s:remove
            """;

    private final Arguments arguments;
    private final JbossCli cli;
    private final Path rar;
    private final WildFlyModel model;
    private final Set<String> failingBefore;
    private final WildFlyDataSource original;

    public WildFlyAdoption(Arguments arguments, Path rar, String name) throws IOException, InterruptedException {
        this.arguments = arguments;
        this.cli = new JbossCli(arguments);
        this.rar = rar;
        try {
            model = WildFlyModel.read(cli);
        } catch (IOException e) {
            throw new IOException("Adoption needs a running standalone server: " + e.getMessage(), e);
        }
        original = new WildFlyDataSource(name, model);
        List<ModelNode> answers =
                cli.read(BOOT_ERRORS, ":read-children-resources(child-type=deployment, include-runtime=true)");
        failingBefore = failing(answers.get(0));
        // One that failed at the last boot may have been deployed again since.
        ModelNode deployments = answers.get(1);
        deployments.names().stream()
                .filter(deployment -> deployments.get(deployment).text("status").equals("OK"))
                .forEach(
                        running -> failingBefore.removeIf(address -> address.contains("{deployment=" + running + "}")));
    }

    @Override
    public AdoptionPlan plan() {
        if (record().isDefined()) {
            throw new IllegalArgumentException(original.name + " is adopted already. --undo puts it back.");
        }
        AdoptionPlan plan = original.plan();
        if (model.entry(original.name).isDefined()) {
            plan.refuse("the server has a Bucketpool pool of that name");
        }
        return plan;
    }

    @Override
    @SuppressWarnings("UnusedException") // Its message may hold secrets.
    public void replace(PoolFile pool) throws IOException, InterruptedException {
        boolean twoPhases = original.sharesTransactions()
                && pool.settings().getOrDefault("xaDataSourceClass", "").startsWith("org.postgresql.");
        TrialRunner trial = new WildFlyTrialRunner(cli, rar, STANDALONE);
        trial.run(pool, "").requirePassed();
        if (twoPhases) {
            trial.run(pool.with("validationSql", REQUIRE_TWO_PHASES), "").requirePassed();
        }
        if (pool.isXa()) {
            new NodeIdentifier(cli, rar).makeUnique(model, true);
        }
        Map<String, String> retirement = original.retirement();
        Map<String, String> before = new TreeMap<>();
        retirement.keySet().forEach(attribute -> before.put(attribute, original.written.text(attribute)));
        System.out.println("The new pool can connect. Reloading the server.");
        try {
            cli.run(STANDALONE.adapter(rar)
                    + SWITCH.formatted(String.join(
                            "\n",
                            recordAddress() + ":add(value=" + quote(encode(before)) + ")",
                            write(retirement),
                            STANDALONE.addition(pool))));
            requireWorking();
        } catch (IOException e) {
            throw new IOException(pool.scrub(String.valueOf(e.getMessage())) + "\n" + goBack());
        }
    }

    @Override
    public boolean isAdopted() {
        return record().isDefined();
    }

    @Override
    public Optional<UndoCheck> undoCheck() throws IOException, InterruptedException {
        Optional<PoolFile> pool = model.pool(original.name);
        if (pool.isEmpty()) {
            return Optional.empty();
        }
        Map<String, String> written = decode(record().text("value"));
        Map<String, String> resolved = new TreeMap<>();
        for (Map.Entry<String, String> attribute : written.entrySet()) {
            String value = attribute.getValue();
            resolved.put(attribute.getKey(), value.contains("${") ? resolve(value) : value);
        }
        AdoptionPlan before = original.with(written, resolved).plan();
        String jndiName = pool.get().jndiName();
        return Optional.of(new UndoCheck(
                new WildFlyTrialRunner(cli, rar, model.scriptBeside(original.name)),
                pool.get(),
                before,
                jndiName.equals(WildFlyScript.bound(before.jndiName)) ? List.of() : List.of(jndiName)));
    }

    @Override
    public void undo() throws IOException, InterruptedException {
        restore();
        System.out.println("Put back: " + SafeText.value(original.name) + " is the server's own datasource again.");
    }

    private String resolve(String expression) throws IOException, InterruptedException {
        return String.valueOf(cli.read(":resolve-expression(expression=" + quote(expression) + ")")
                .get(0)
                .json());
    }

    private void requireWorking() throws IOException, InterruptedException {
        Set<String> failing = failing(cli.read(BOOT_ERRORS).get(0));
        failing.removeAll(failingBefore);
        if (!failing.isEmpty()) {
            throw new IOException("With the new pool these failed to start, and the server's log says why: " + failing);
        }
    }

    /** After a failure, which may have come before the batch or after it. Says how the server stands. */
    private String goBack() throws InterruptedException {
        try {
            WildFlyAdoption now = new WildFlyAdoption(arguments, rar, original.name);
            if (now.record().isDefined()) {
                now.restore();
            }
            return "The original datasource is in place.";
        } catch (IOException e) {
            return "Going back failed too, so run this again with --undo: " + e.getMessage();
        }
    }

    private void restore() throws IOException, InterruptedException {
        List<String> steps = new ArrayList<>(List.of(write(decode(record().text("value")))));
        if (model.entry(original.name).isDefined()) {
            steps.add(STANDALONE.entry(original.name) + ":remove");
        }
        try {
            cli.run(RESTORE.formatted(String.join("\n", steps), recordAddress()));
        } catch (IOException e) {
            throw new IOException(
                    "Going back was cut short, and the server may not be serving. Run this again with --undo. "
                            + e.getMessage(),
                    e);
        }
    }

    /** An empty value undefines its attribute. */
    private String write(Map<String, String> attributes) {
        return attributes.entrySet().stream()
                .map(attribute -> original.address()
                        + (attribute.getValue().isEmpty()
                                ? ":undefine-attribute(name=" + quote(attribute.getKey()) + ")"
                                : ":write-attribute(name=" + quote(attribute.getKey()) + ", value="
                                        + quote(attribute.getValue()) + ")"))
                .collect(joining("\n"));
    }

    private ModelNode record() {
        return model.server().get("system-property", recordName());
    }

    private String recordAddress() {
        return "/system-property=" + recordName();
    }

    private String recordName() {
        return PoolNames.inWildFly(original.name) + ".replaced";
    }

    /** The addresses of what failed at the last boot. */
    private static Set<String> failing(ModelNode bootErrors) {
        return bootErrors.elements().stream()
                .map(error -> error.get("failed-operation").text("address"))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** Encoded, so that the server finds no expression in it to resolve. */
    static String encode(Map<String, String> attributes) {
        return attributes.entrySet().stream()
                .map(attribute -> attribute.getKey() + "=" + URLEncoder.encode(attribute.getValue(), UTF_8))
                .collect(joining("&"));
    }

    static Map<String, String> decode(String text) {
        return Stream.of(text.split("&", -1))
                .map(pair -> pair.split("=", 2))
                .collect(Collectors.toMap(pair -> pair[0], pair -> URLDecoder.decode(pair[1], UTF_8)));
    }
}
