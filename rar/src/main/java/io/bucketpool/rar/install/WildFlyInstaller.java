package io.bucketpool.rar.install;

import io.bucketpool.internal.text.Refusal;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Installs and removes pools in a running standalone server, a stopped one, or a profile of a managed domain. */
final class WildFlyInstaller {
    private final Arguments arguments;
    private final JbossCli cli;

    WildFlyInstaller(Arguments arguments) {
        this.arguments = arguments;
        this.cli = new JbossCli(arguments);
    }

    void install(Path rar, List<PoolFile> pools) throws IOException, InterruptedException {
        Optional<String> profile = arguments.value("--profile");
        run(profile.isEmpty() ? script().install(rar, pools) : script().install(rar, pools, groupsOf(profile.get())));
    }

    void remove(List<String> poolNames) throws IOException, InterruptedException {
        run(script().remove(poolNames));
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
