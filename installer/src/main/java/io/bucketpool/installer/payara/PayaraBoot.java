package io.bucketpool.installer.payara;

import io.bucketpool.installer.pool.PoolFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;

/**
 * Writes post-boot commands, which install the pools as Payara Server or Payara Micro starts.
 *
 * <p>The settings go in a second file. Payara fills in the expressions of a boot command before it runs it, which would
 * write a password from the environment into its log and its configuration.
 */
public final class PayaraBoot {
    private static final String COMMANDS = """
            set %s=true
            set %s=60
            deploy --name=%s %s
            add-resources %s
            """;

    private PayaraBoot() {}

    /** Nobody may read the settings who could not read the {@code sources}, which are the pools' files. */
    public static void write(Path file, Path rar, List<PoolFile> files, List<Path> sources) throws IOException {
        List<PayaraPool> pools = PayaraPool.allOf(files);
        Path commands = file.toAbsolutePath().normalize();
        Path resources = Path.of(commands + ".xml");
        String transactions = PayaraDomain.transactionsOf("server-config");
        StringBuilder text = new StringBuilder(COMMANDS.formatted(
                transactions + PayaraInstaller.RECOVERY,
                transactions + PayaraInstaller.CLEANUP_SECONDS,
                PayaraPool.ADAPTER,
                word(rar),
                word(resources)));
        pools.forEach(pool -> text.append("ping-connection-pool " + pool.entry() + "\n"));
        try {
            Set<PosixFilePermission> permissions = PosixFilePermissions.fromString("rw-r--r--");
            for (Path source : sources) {
                permissions.retainAll(Files.getPosixFilePermissions(source));
            }
            permissions.addAll(PosixFilePermissions.fromString("rw-------"));
            Files.setPosixFilePermissions(Files.writeString(resources, ""), permissions);
            Files.writeString(resources, PayaraXml.document(PayaraPool.xml(pools)));
            Files.writeString(commands, text);
        } catch (IOException e) {
            throw new IOException("--boot-commands cannot be written: " + e, e);
        }
        System.out.println(
                "Wrote " + commands + " and " + resources + ". Start Payara with --postbootcommandfile " + commands);
    }

    private static String word(Path path) {
        if (!path.toString().matches("[^\\s\"'#$\\\\]+")) {
            throw new IllegalArgumentException(
                    path + " is refused: a path in a boot command can have no space, quote, backslash, # or $");
        }
        return path.toString();
    }
}
