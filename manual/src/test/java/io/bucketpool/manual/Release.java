package io.bucketpool.manual;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The unpacked release zip, beside a server whose command lines only record their arguments and fail. */
record Release(Path folder, Path server) {
    private static final String POOL = "poolName=orders\nurl=jdbc:postgresql://127.0.0.1/orders\n";
    private static final List<String> FLAGS_OF_THE_SERVER = List.of("--controller");

    static Release unpackIn(Path temporary) throws IOException, InterruptedException {
        String name = "bucketpool-" + Project.VERSION;
        Path zip = Project.ROOT.resolve("rar/target/" + name + ".zip");
        Process jar = new ProcessBuilder(System.getProperty("java.home") + "/bin/jar", "xf", zip.toString())
                .directory(temporary.toFile())
                .inheritIO()
                .start();
        assertThat(jar.waitFor()).as("unpacking %s", zip).isZero();
        Path bin = Files.createDirectories(temporary.resolve("server/bin"));
        for (String tool : List.of("jboss-cli.sh", "asadmin")) {
            Files.writeString(bin.resolve(tool), "#!/bin/sh\necho \"$@\" >> \"$JBOSS_HOME/calls\"\nexit 1\n")
                    .toFile()
                    .setExecutable(true);
        }
        return new Release(temporary.resolve(name), bin.getParent());
    }

    /** An example may be only some lines of a file. */
    void checkPoolFile(String lines) throws IOException, InterruptedException {
        Files.writeString(folder.resolve("example.properties"), POOL + lines);
        run("java -jar bucketpool-install.jar script wildfly example.properties");
    }

    /** The command must succeed, or get as far as the server without taking one of its own flags for the server's. */
    void run(String command) throws IOException, InterruptedException {
        Files.writeString(folder.resolve("orders.properties"), POOL);
        Path calls = Files.writeString(server.resolve("calls"), "");
        String line = command.replaceFirst("^\\./", "sh ./").replace("/opt/config", server.toString());
        ProcessBuilder shell =
                new ProcessBuilder("sh", "-c", line).directory(folder.toFile()).redirectErrorStream(true);
        Stream.of("JBOSS_HOME", "PAYARA_HOME")
                .forEach(home -> shell.environment().put(home, server.toString()));
        Process process = shell.start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        int exitCode = process.waitFor();

        String passedOn = Files.readString(calls);
        assertThat(exitCode).as("%s%n%s", command, output).isEqualTo(passedOn.isEmpty() ? 0 : 1);
        assertThat(flags(command).filter(flags(passedOn).toList()::contains))
                .as("flags that the script does not know in: %s", command)
                .isSubsetOf(FLAGS_OF_THE_SERVER);
    }

    static Stream<String> flags(String command) {
        return Pattern.compile("--[\\w-]+").matcher(command).results().map(MatchResult::group);
    }
}
