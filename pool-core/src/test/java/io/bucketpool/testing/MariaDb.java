package io.bucketpool.testing;

import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A throwaway MariaDB server. */
public final class MariaDb extends MySqlFamily {
    MariaDb(String... options) {
        super("mysql", "mariadb", find("mariadbd"), options);
    }

    /** Creates and starts a server. Without the programs the calling test is skipped, or fails when CI=true. */
    public static MariaDb launch(String... options) {
        return launch(new MariaDb(options));
    }

    @Override
    void install() {
        run(command(find("mariadb-install-db"), "--skip-test-db"));
    }

    @Override
    List<String> ownOptions() {
        return List.of("--innodb-log-file-size=8M", "--debug-no-sync");
    }

    /** Debian keeps the daemon in a folder that is not on a user's path. */
    private static Path find(String program) {
        return Prerequisite.program(
                Stream.concat(Stream.of(System.getenv("PATH").split(File.pathSeparator)), Stream.of("/usr/sbin"))
                        .map(folder -> Path.of(folder, program))
                        .toList(),
                "MariaDB's server programs are not installed (on Debian: apt-get install mariadb-server)");
    }
}
