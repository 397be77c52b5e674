package io.bucketpool.installer.payara;

import io.bucketpool.installer.cli.Arguments;
import io.bucketpool.installer.cli.SecretFile;
import io.bucketpool.installer.cli.ServerCli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Payara's own command line, one command at a time: its scripts have no conditions, and run on past errors. */
final class Asadmin {
    private final ServerCli tool;

    Asadmin(Arguments arguments) {
        tool = ServerCli.find("PAYARA_HOME", "bin/asadmin", "AS_EXTRA_JAVA_OPTS", arguments.toolOptions);
    }

    /** Returns what it printed. If it fails, that is the exception's message. */
    String run(String... arguments) throws IOException, InterruptedException {
        return tool.capture(Stream.concat(Stream.of("--interactive=false"), Stream.of(arguments))
                .toArray(String[]::new));
    }

    PayaraDomain read() throws IOException, InterruptedException {
        return new PayaraDomain(run("get", "*"));
    }

    /** The running domain's folder, which must be on this machine. */
    Path folder() throws IOException, InterruptedException {
        return run("__locations")
                .lines()
                .filter(line -> line.startsWith("/"))
                .map(Path::of)
                .filter(folder -> Files.isRegularFile(folder.resolve("config/domain.xml")))
                .findFirst()
                .orElseThrow(() -> new IOException("--restart is refused: the domain's folder is not on this machine"));
    }

    /** Without a folder, the command would start the installation's default domain, whatever port it was given. */
    void restart(Path folder) throws IOException, InterruptedException {
        run("restart-domain", "--domaindir=" + folder.getParent(), String.valueOf(folder.getFileName()));
    }

    /** This succeeds whatever it failed to create, so read the domain afterwards. Returns its report. */
    String addResources(String elements, String target) throws IOException, InterruptedException {
        try (SecretFile file = SecretFile.of(PayaraXml.document(elements), ".xml")) {
            return run(
                    "add-resources",
                    "--upload=true",
                    "--target=" + target,
                    file.path().toString());
        }
    }
}
