package io.bucketpool.installer.wildfly;

import static io.bucketpool.installer.wildfly.WildFlyScript.STANDALONE;
import static io.bucketpool.installer.wildfly.WildFlyScript.quote;

import io.bucketpool.installer.pool.PoolFile;
import io.bucketpool.internal.install.TrialResult;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/**
 * The name by which WildFly tells its own XA branches from those of other servers. Recovery rolls back every prepared
 * branch that has this name and is not in the server's log, and every server is shipped with the name 1.
 *
 * <p>A new name takes effect only in a new process, and a branch with the old name would then never be rolled back.
 */
final class NodeIdentifier {
    private static final String READ =
            "/subsystem=transactions:read-attribute(name=node-identifier, resolve-expressions=true)";
    private static final String WRITE = "/subsystem=transactions:write-attribute(name=node-identifier, value=%s)";
    private static final String LOG = "/subsystem=transactions/log-store=log-store";
    private static final String RESTART = "shutdown --restart=true --suspend-timeout=30";
    private static final String WHY =
            "XA is refused, because servers with the same node-identifier roll back each other's"
                    + " transactions, and ";

    /** WildFly takes at most 23 bytes. */
    private static final int LENGTH = 20;

    private final JbossCli cli;
    private final Path rar;

    NodeIdentifier(JbossCli cli, Path rar) {
        this.cli = cli;
        this.rar = rar;
    }

    /** A profile serves many servers, and those that are added later too. */
    void requireUniqueIn(String profile, List<String> groups) throws IOException, InterruptedException {
        String address = "/profile=" + quote(profile);
        List<ModelNode> answers = cli.read(
                address + "/subsystem=transactions:read-resource",
                "/host=*/server=*:read-resource(attributes-only=true, include-runtime=true)");
        String written = answers.get(0).text("node-identifier");
        if (!written.contains("${") || written.matches("\\$\\{[^{}]*:[^{}]*}")) {
            throw new IOException(
                    WHY + "this profile's is " + written + ". While no branch is in doubt, run\n  " + address
                            + WRITE.formatted("\"${jboss.tx.node.id}\"")
                            + "\nand give each server a name of up to 23 characters that no other has:\n"
                            + "  /host=HOST/server-config=SERVER/system-property=jboss.tx.node.id:add(value=NAME)\n"
                            + "Then restart the servers, and run this again.");
        }
        List<String> reads = new ArrayList<>();
        for (ModelNode each : answers.get(1).elements()) {
            ModelNode server = each.get("result");
            if (groups.contains(server.text("server-group"))
                    && !server.text("server-state").equalsIgnoreCase("stopped")) {
                requireRestarted(server.text("server-state"));
                reads.add("/host=" + quote(server.text("host")) + "/server=" + quote(server.text("name")) + READ);
            }
        }
        List<String> names = cli.read(reads.toArray(String[]::new)).stream()
                .map(name -> String.valueOf(name.json()))
                .toList();
        if (names.contains("1") || Set.copyOf(names).size() < names.size()) {
            throw new IOException(WHY + "this profile's servers have " + names + ". Give each its own.");
        }
    }

    /**
     * Gives a running standalone server a name of its own, unless it has one.
     *
     * @param mayInterrupt whether it may be restarted though it has applications
     */
    void makeUnique(WildFlyModel model, boolean mayInterrupt) throws IOException, InterruptedException {
        List<ModelNode> answers = cli.read(
                READ,
                "/core-service=platform-mbean/type=runtime:read-attribute(name=name)",
                ":read-resource(attributes-only=true, include-runtime=true)");
        if (!answers.get(2).text("running-mode").equals("NORMAL")) {
            return;
        }
        requireRestarted(answers.get(2).text("server-state"));
        if (!"1".equals(answers.get(0).json())) {
            return;
        }
        String write = WRITE.formatted(quote(withNewName(model)));
        String byHand =
                " While no branch is in doubt, run this in jboss-cli, restart the server's process and try again:\n  "
                        + write;
        if (!cli.read(LOG + ":probe", LOG + ":read-children-names(child-type=transactions)")
                .get(1)
                .elements()
                .isEmpty()) {
            throw new IOException(WHY + "this server's is 1. Its log has transactions that are not finished."
                    + " Let recovery finish them, and try again.");
        }
        if (!comesBack(String.valueOf(answers.get(1).json()))) {
            throw new IOException(WHY + "this server's is 1. It was not started by standalone.sh on this machine,"
                    + " so a restart might leave it down." + byHand);
        }
        if (!mayInterrupt && hasApplications(model)) {
            throw new IOException(WHY + "this server's is 1. A new one needs a restart, which stops its applications."
                    + " Add --restart to allow that.");
        }
        requireNoneInDoubt(model, byHand);
        System.out.println(
                "XA needs a node-identifier that no other server has. Setting one, and restarting the server.");
        cli.run(write + "\n" + RESTART);
    }

    private void requireNoneInDoubt(WildFlyModel model, String byHand) throws IOException, InterruptedException {
        List<PoolFile> pools = new ArrayList<>(model.pools());
        ModelNode own = model.datasources().get("xa-data-source");
        for (String name : own.names()) {
            if (!own.get(name).text("enabled").equals("false")) {
                pools.add(new PoolFile(
                        name,
                        name,
                        "",
                        new WildFlyDataSource(name, model).plan().settings()));
            }
        }
        for (PoolFile pool : pools.stream().filter(PoolFile::isXa).toList()) {
            TrialResult result = new WildFlyTrialRunner(cli, rar, STANDALONE).run(pool.connectionOnly(), "");
            result.requireNoneInDoubt();
            if (!result.passed()) {
                throw new IOException(WHY + "this server's is 1. The database of " + pool
                        + " could not be asked for branches in doubt: " + result.reason() + "\n" + byHand.strip());
            }
        }
    }

    /** The server may still be running under the name that it had before. */
    private static void requireRestarted(String serverState) throws IOException {
        if (serverState.equals("restart-required")) {
            throw new IOException("XA is refused while a server is waiting for a restart, which a new node-identifier"
                    + " needs. Restart its process, and try again.");
        }
    }

    /** An expression stays one, so that whatever names a server from outside still wins. */
    private static String withNewName(WildFlyModel model) {
        String written = model.server().get("subsystem", "transactions").text("node-identifier");
        String name = UUID.randomUUID().toString().replace("-", "").substring(0, LENGTH);
        return (written.endsWith(":1}") ? written : "${jboss.tx.node.id:1}").replaceFirst("1}$", name + "}");
    }

    /** WildFly restarts by exiting, and only its own script starts it again. */
    private static boolean comesBack(String pidAtHost) {
        String pid = pidAtHost.replaceFirst("@.*", "");
        return pid.matches("[0-9]{1,18}")
                && ProcessHandle.of(Long.parseLong(pid))
                        .flatMap(ProcessHandle::parent)
                        .flatMap(parent -> parent.info().commandLine())
                        .filter(command -> command.contains("standalone.sh"))
                        .isPresent();
    }

    /** The adapter is none, and nor is a jar that a driver's service comes from. */
    private static boolean hasApplications(WildFlyModel model) {
        return model.server().get("deployment").names().stream()
                .anyMatch(name -> !name.equals("bucketpool.rar")
                        && !model.services().contains("jboss.jdbc-driver." + name.replace('.', '_')));
    }
}
