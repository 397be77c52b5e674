package io.bucketpool.installer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.bucketpool.installer.adoption.Adoption;
import io.bucketpool.installer.adoption.AdoptionPlan;
import io.bucketpool.installer.adoption.UndoCheck;
import io.bucketpool.installer.cli.Arguments;
import io.bucketpool.installer.payara.PayaraAdoption;
import io.bucketpool.installer.payara.PayaraBoot;
import io.bucketpool.installer.payara.PayaraInstaller;
import io.bucketpool.installer.pool.PoolFile;
import io.bucketpool.installer.wildfly.WildFlyAdoption;
import io.bucketpool.installer.wildfly.WildFlyInstaller;
import io.bucketpool.installer.wildfly.WildFlyScript;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.jdbc.internal.opening.Database;
import java.io.IOException;
import java.io.PrintStream;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** The main class of {@code bucketpool-install.jar}, which the shell scripts run. */
final class Installer {
    private static final String USAGE = """
            Usage, with the server running and JBOSS_HOME or PAYARA_HOME set to its folder:
              adopt-wildfly.sh   DATASOURCE [--undo [--force]] [--dry-run]
              adopt-payara.sh    JDBC_POOL  [--undo [--force]] [--dry-run] [--restart]
              install-wildfly.sh POOL.properties... [--restart | --profile=NAME, in a managed domain]
              install-payara.sh  POOL.properties... [--target=DEPLOYMENT_GROUP]
              remove-wildfly.sh  POOL_NAME...       [--force | --profile=NAME]
              remove-payara.sh   POOL_NAME...       [--force]
            Other options go to jboss-cli or asadmin, such as --controller=HOST:PORT or --port=4848.
            For an image, with no server running:
              install-wildfly.sh POOL.properties... --offline [--server-config=standalone-full.xml]
              install-payara.sh  POOL.properties... --boot-commands=FILE
            To print the jboss-cli script and run nothing:
              java -jar bucketpool-install.jar script wildfly POOL.properties...""";

    private final Path rar;
    private final Arguments arguments;

    private Installer(Path rar, Arguments arguments) {
        this.rar = rar;
        this.arguments = arguments;
    }

    /** Exits with 2 for bad input, which leaves the server untouched, and with 1 if the server refuses. */
    public static void main(String[] words) throws URISyntaxException, InterruptedException {
        Path jar = Path.of(Installer.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        System.setOut(new PrintStream(System.out, true, UTF_8));
        CompletableFuture<Boolean> ended = new CompletableFuture<>();
        if (words.length > 0 && words[0].equals("adopt")) {
            // On Ctrl-C the JVM waits for the change, which then finishes or goes back, and never stops half-way.
            Runtime.getRuntime().addShutdownHook(new Thread(ended::join));
        }
        int exitCode;
        try {
            exitCode = run(jar.resolveSibling("bucketpool.rar"), words);
        } finally {
            ended.complete(true);
        }
        System.exit(exitCode);
    }

    private static int run(Path rar, String[] words) throws InterruptedException {
        try {
            Arguments arguments = new Arguments(Stream.of(words).skip(2).toList());
            if (arguments.operands.isEmpty()) {
                throw new IllegalArgumentException(USAGE);
            }
            new Installer(rar, arguments).run(words[0] + " " + words[1]);
            return 0;
        } catch (IllegalArgumentException e) {
            complain(e);
            return 2;
        } catch (IOException e) {
            complain(e);
            return 1;
        }
    }

    private static void complain(Exception failure) {
        String.valueOf(failure.getMessage()).lines().map(SafeText::message).forEach(System.err::println);
    }

    private void run(String command) throws IOException, InterruptedException {
        switch (command) {
            case "install wildfly" -> {
                List<PoolFile> pools = poolsToInstall();
                wildFly("--restart").install(rar, pools);
            }
            case "remove wildfly" -> wildFly("--force").remove(rar, arguments.operands);
            case "install payara" -> installInPayara(poolsToInstall());
            case "remove payara" ->
                new PayaraInstaller(arguments.allowing("--force")).remove(arguments.operands, arguments.has("--force"));
            case "adopt wildfly" -> adopt(new WildFlyAdoption(arguments, rar, adopted()));
            case "adopt payara" -> adopt(new PayaraAdoption(arguments, rar, adopted()));
            case "script wildfly" -> {
                arguments.allowing();
                System.out.print(WildFlyScript.STANDALONE.install(rar, pools()));
            }
            default -> throw new IllegalArgumentException(USAGE);
        }
    }

    private WildFlyInstaller wildFly(String... whenRunning) {
        return new WildFlyInstaller(
                arguments.has("--offline")
                        ? arguments.allowing("--offline", "--server-config")
                        : arguments.has("--profile")
                                ? arguments.allowing("--profile")
                                : arguments.allowing(whenRunning));
    }

    private void installInPayara(List<PoolFile> pools) throws IOException, InterruptedException {
        Optional<String> file = arguments.value("--boot-commands");
        if (file.isPresent()) {
            arguments.allowing("--boot-commands");
            PayaraBoot.write(Path.of(file.get()), rar, pools, files());
        } else {
            new PayaraInstaller(arguments.allowing("--target")).install(rar, pools, arguments.value("--target"));
        }
    }

    private void adopt(Adoption adoption) throws IOException, InterruptedException {
        if (arguments.has("--undo")) {
            arguments.allowing("--undo", "--force", "--dry-run", "--restart");
            undo(adoption);
            return;
        }
        arguments.allowing("--dry-run", "--restart");
        AdoptionPlan plan = adoption.plan();
        System.out.print(plan.describe());
        PoolFile pool = plan.pool();
        if (!arguments.has("--dry-run")) {
            adoption.replace(pool);
            System.out.println("Adopted: " + SafeText.value(pool.jndiName())
                    + " is now a Bucketpool pool. --undo puts the original back.");
        } else {
            System.out.println("# Nothing was changed, since this was a dry run.");
        }
    }

    private void undo(Adoption adoption) throws IOException, InterruptedException {
        if (!adoption.isAdopted()) {
            System.out.println(SafeText.value(adopted()) + " is not adopted, so there is nothing to undo.");
            return;
        }
        Optional<UndoCheck> undoCheck = adoption.undoCheck();
        if (undoCheck.isPresent()) {
            undoCheck.get().check(arguments.has("--force"));
        }
        if (arguments.has("--dry-run")) {
            System.out.println(
                    "Nothing was changed. Without --dry-run, the original would be put back, and the server's applications would restart.");
        } else {
            adoption.undo();
        }
    }

    private String adopted() {
        if (arguments.operands.size() > 1) {
            throw new IllegalArgumentException("Adopt one datasource at a time");
        }
        return arguments.operands.get(0);
    }

    private List<PoolFile> poolsToInstall() {
        List<PoolFile> pools = pools();
        if (pools.stream().anyMatch(pool -> pool.settings().containsKey("driverPath"))) {
            System.out.println("Note: " + Database.DRIVER_PATH_TRAP);
        }
        return pools;
    }

    private List<PoolFile> pools() {
        return PoolFile.readAll(files());
    }

    private List<Path> files() {
        return arguments.operands.stream().map(Path::of).toList();
    }
}
