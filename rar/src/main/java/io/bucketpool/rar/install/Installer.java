package io.bucketpool.rar.install;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.bucketpool.internal.text.Shown;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;

/** The main class of {@code bucketpool-install.jar}, which the shell scripts run. */
final class Installer {
    private static final String USAGE = """
            Usage, with the server running and JBOSS_HOME or PAYARA_HOME set to its folder:
              install-wildfly.sh POOL.properties... [jboss-cli options, such as --controller=HOST:PORT]
              install-payara.sh  POOL.properties... [asadmin options, such as --port=4848]
              remove-wildfly.sh  POOL_NAME...       [jboss-cli options]
              remove-payara.sh   POOL_NAME...       [asadmin options]
            To print the jboss-cli script and run nothing:
              java -jar bucketpool-install.jar script wildfly POOL.properties...""";

    private Installer() {}

    /** Exits with 2 for bad input, which leaves the server untouched, and with 1 if the server refuses. */
    public static void main(String[] arguments) throws URISyntaxException, InterruptedException {
        Path jar = Path.of(Installer.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        try {
            run(List.of(arguments), jar.resolveSibling("bucketpool.rar"));
        } catch (IllegalArgumentException e) {
            complain(e);
            System.exit(2);
        } catch (IOException e) {
            complain(e);
            System.exit(1);
        }
    }

    private static void complain(Exception failure) {
        String.valueOf(failure.getMessage()).lines().map(Shown::message).forEach(System.err::println);
    }

    private static void run(List<String> arguments, Path rar) throws IOException, InterruptedException {
        List<String> words =
                arguments.stream().takeWhile(word -> !word.startsWith("-")).toList();
        if (words.size() < 3) {
            throw new IllegalArgumentException(USAGE);
        }
        List<String> operands = words.subList(2, words.size());
        List<String> options = arguments.subList(words.size(), arguments.size());
        switch (words.get(0) + " " + words.get(1)) {
            case "install wildfly" -> jbossCli(WildFlyScript.install(rar, read(operands)), options);
            case "remove wildfly" -> jbossCli(WildFlyScript.remove(operands), options);
            case "install payara" -> payara(options).install(rar, read(operands));
            case "remove payara" -> payara(options).remove(operands);
            case "script wildfly" ->
                System.out.writeBytes(WildFlyScript.install(rar, read(operands)).getBytes(UTF_8));
            default -> throw new IllegalArgumentException(USAGE);
        }
        System.out.flush();
    }

    private static List<PoolFile> read(List<String> files) {
        return PoolFile.readAll(files.stream().map(Path::of).toList());
    }

    private static void jbossCli(String script, List<String> options) throws IOException, InterruptedException {
        Tool cli = Tool.find("JBOSS_HOME", "bin/jboss-cli.sh", "JAVA_OPTS", options);
        try (SecretFile file = SecretFile.of(script, ".cli")) {
            if (cli.command("--connect", "--file=" + file.path())
                            .inheritIO()
                            .start()
                            .waitFor()
                    != 0) {
                throw new IOException("The script stopped. If a pool failed to start, the server's log says why.");
            }
        }
    }

    private static PayaraInstaller payara(List<String> options) {
        return new PayaraInstaller(Tool.find("PAYARA_HOME", "bin/asadmin", "AS_EXTRA_JAVA_OPTS", options));
    }
}
