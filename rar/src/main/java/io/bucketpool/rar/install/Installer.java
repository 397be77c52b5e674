package io.bucketpool.rar.install;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The main class of {@code bucketpool-install.jar}. */
final class Installer {
    private Installer() {}

    /** Prints the script, or says what is wrong and prints none of it. */
    public static void main(String[] arguments) {
        try {
            System.out.writeBytes(script(List.of(arguments)).getBytes(UTF_8));
            System.out.flush();
        } catch (IllegalArgumentException e) {
            System.err.println(e.getMessage());
            System.exit(2);
        }
    }

    static String script(List<String> arguments) {
        if (arguments.size() < 3 || !arguments.get(0).equals("wildfly")) {
            throw new IllegalArgumentException(
                    "Usage: java -jar bucketpool-install.jar wildfly bucketpool.rar POOL.properties... > install.cli");
        }
        Path rar = Path.of(arguments.get(1)).toAbsolutePath();
        if (!Files.isRegularFile(rar)) {
            throw new IllegalArgumentException(rar + ": there is no such file");
        }
        return WildFlyScript.install(
                rar, PoolFile.readAll(arguments.stream().skip(2).map(Path::of).toList()));
    }
}
