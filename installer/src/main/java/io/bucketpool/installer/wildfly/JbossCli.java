package io.bucketpool.installer.wildfly;

import com.fasterxml.jackson.jr.ob.JSON;
import io.bucketpool.installer.cli.Arguments;
import io.bucketpool.installer.cli.SecretFile;
import io.bucketpool.installer.cli.ServerCli;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Runs scripts with WildFly's own command line. */
final class JbossCli {
    /** A reload waits this long for the server to come back, unless the user gives a timeout. */
    private static final String TIMEOUT = "--timeout=300000";

    private final ServerCli tool;

    JbossCli(Arguments arguments) {
        tool = ServerCli.find("JBOSS_HOME", "bin/jboss-cli.sh", "JAVA_OPTS", arguments.toolOptions);
    }

    /** On the user's terminal, where it can ask for a login. */
    void runAloud(String script, boolean connect) throws IOException, InterruptedException {
        try (SecretFile file = SecretFile.of(script, ".cli")) {
            String path = "--file=" + file.path();
            if ((connect ? tool.command("--connect", path) : tool.command(path))
                            .inheritIO()
                            .start()
                            .waitFor()
                    != 0) {
                throw new IOException("The script stopped. If a pool failed to start, the server's log says why."
                        + " If the server's Bucketpool adapter is older than this script, upgrade that first.");
            }
        }
    }

    /** Returns what it printed, with results as JSON. If it stops, that is the exception's message. */
    String run(String script) throws IOException, InterruptedException {
        try (SecretFile file = SecretFile.of(script, ".cli")) {
            List<String> words = new ArrayList<>(List.of("--connect", "--output-json", "--file=" + file.path()));
            if (tool.options().stream().noneMatch(option -> option.startsWith("--timeout"))) {
                words.add(TIMEOUT);
            }
            return tool.capture(words.toArray(String[]::new));
        }
    }

    /** The result of each operation, in order. */
    @SuppressWarnings("UnusedException") // Its message holds the secrets.
    List<ModelNode> read(String... operations) throws IOException, InterruptedException {
        String output;
        try {
            output = run(String.join("\n", operations));
        } catch (IOException e) {
            // What came before the failure is the server's configuration, passwords and all.
            String answer = String.valueOf(e.getMessage());
            throw new IOException(answer.substring(answer.lastIndexOf("\n}\n") + 1));
        }
        List<ModelNode> results = new ArrayList<>();
        // The JVM may print lines of its own between the answers.
        Matcher answers =
                Pattern.compile("(?m)^\\{\"outcome\".*}$|(?s:^\\{$.*?^}$)").matcher(output);
        while (answers.find()) {
            results.add(new ModelNode(JSON.std.anyFrom(answers.group())).get("result"));
        }
        if (results.size() != operations.length) {
            throw new IOException(
                    "jboss-cli gave " + results.size() + " answers to " + operations.length + " questions");
        }
        return results;
    }
}
