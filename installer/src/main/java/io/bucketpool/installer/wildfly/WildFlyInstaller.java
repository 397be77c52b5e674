package io.bucketpool.installer.wildfly;

import io.bucketpool.installer.cli.Arguments;
import io.bucketpool.installer.pool.PoolFile;
import io.bucketpool.internal.text.Refusal;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Installs and removes pools in a running standalone server, a stopped one, or a profile of a managed domain. */
public final class WildFlyInstaller {
    private final Arguments arguments;
    private final JbossCli cli;

    public WildFlyInstaller(Arguments arguments) {
        this.arguments = arguments;
        this.cli = new JbossCli(arguments);
    }

    public void install(Path rar, List<PoolFile> pools) throws IOException, InterruptedException {
        Optional<String> profile = arguments.value("--profile");
        boolean xa = pools.stream().anyMatch(PoolFile::isXa);
        NodeIdentifier identifier = new NodeIdentifier(cli, rar);
        if (profile.isPresent()) {
            List<String> groups = groupsOf(profile.get());
            if (xa) {
                identifier.requireUniqueIn(profile.get(), groups);
            }
            run(script().install(rar, pools, groups));
        } else {
            String script = script().install(rar, pools);
            Optional<WildFlyModel> model = runningServer();
            if (model.isPresent()) {
                for (PoolFile pool : pools) {
                    if (model.get()
                            .pool(pool.poolName())
                            .filter(old -> !old.recoversAs(pool))
                            .isPresent()) {
                        requireNoneLeftBehind(model.get(), rar, pool.poolName());
                    }
                }
                if (xa) {
                    identifier.makeUnique(model.get(), arguments.has("--restart"));
                }
            }
            run(script);
        }
    }

    public void remove(Path rar, List<String> poolNames) throws IOException, InterruptedException {
        Optional<WildFlyModel> model = arguments.has("--force") ? Optional.empty() : runningServer();
        if (model.isPresent()) {
            for (String poolName : poolNames) {
                requireNoneLeftBehind(model.get(), rar, poolName);
            }
        }
        run(script().remove(poolNames));
    }

    /** Empty too if the command line must ask for a login, which it can do only for the script itself. */
    private Optional<WildFlyModel> runningServer() throws InterruptedException {
        if (arguments.has("--offline") || arguments.has("--profile")) {
            return Optional.empty();
        }
        try {
            return Optional.of(WildFlyModel.read(cli));
        } catch (IOException e) {
            System.out.println("The server could not be read first, so no database is asked for XA branches in doubt.");
            return Optional.empty();
        }
    }

    private void requireNoneLeftBehind(WildFlyModel model, Path rar, String poolName)
            throws IOException, InterruptedException {
        Optional<PoolFile> pool = model.pool(poolName);
        if (pool.isPresent()) {
            new WildFlyTrialRunner(cli, rar, model.scriptBeside(poolName)).requireNoneLeftBehind(pool.get());
        }
    }

    private WildFlyScript script() {
        return arguments.value("--profile").map(WildFlyScript::ofProfile).orElse(WildFlyScript.STANDALONE);
    }

    private List<String> groupsOf(String profile) throws IOException, InterruptedException {
        ModelNode groups =
                cli.read(":read-children-resources(child-type=server-group)").get(0);
        List<String> using = groups.names().stream()
                .filter(group -> groups.get(group).text("profile").equals(profile))
                .toList();
        if (using.isEmpty()) {
            throw Refusal.of("--profile", profile, "no server group uses it");
        }
        return using;
    }

    private void run(String script) throws IOException, InterruptedException {
        if (arguments.has("--offline")) {
            String configuration = arguments.value("--server-config").orElse("standalone.xml");
            if (!configuration.matches("[\\w./-]+")) {
                throw Refusal.of(
                        "--server-config", configuration, "it must be the name of a file in the configuration folder");
            }
            cli.runAloud(
                    "embed-server --server-config=" + configuration + "\n" + script + "stop-embedded-server\n", false);
        } else {
            cli.runAloud(script, true);
        }
    }
}
