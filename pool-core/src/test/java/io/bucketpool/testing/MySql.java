package io.bucketpool.testing;

import java.nio.file.Path;
import java.util.List;

/** A throwaway MySQL server. It is not looked for on the path, where {@code mysqld} is often MariaDB's. */
public final class MySql extends MySqlFamily {
    MySql(String... options) {
        super(System.getProperty("user.name"), "mysql", find(), options);
    }

    /** Creates and starts a server. Without the program the calling test is skipped, or fails when CI=true. */
    public static MySql launch(String... options) {
        return launch(new MySql(options));
    }

    @Override
    void install() {
        run(command(daemon, "--initialize-insecure"));
    }

    @Override
    List<String> ownOptions() {
        return List.of(
                "--mysqlx=OFF",
                "--skip-log-bin",
                "--performance-schema=OFF",
                "--innodb-redo-log-capacity=32M",
                "--innodb-doublewrite=OFF",
                "--innodb-flush-method=nosync");
    }

    private static Path find() {
        Path usual = Path.of(System.getProperty("user.home"), ".cache", "bucketpool", "mysql");
        return Prerequisite.program(
                List.of(Path.of(System.getenv().getOrDefault("MYSQL_HOME", usual.toString()), "bin", "mysqld")),
                "MySQL's server is not installed (set MYSQL_HOME to the folder that has bin/mysqld)");
    }
}
