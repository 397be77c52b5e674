package io.bucketpool.rar.xa;

import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.testing.MySqlFamily;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A branch on MariaDB or MySQL whose database is killed between the two phases. */
class DatabaseCrashTest extends RealDatabases {
    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "MYSQL"})
    void itIsCommittedOnceTheDatabaseIsBack(Vendor vendor) throws Exception {
        Side crashing = side(vendor);
        Side other = side(Vendor.POSTGRESQL);
        MySqlFamily server = (MySqlFamily) crashing.server;
        crashing.run("SET GLOBAL innodb_flush_log_at_trx_commit = 1");
        XAResource[] recovering = {
            crashing.managed().getXAResource(), other.managed().getXAResource()
        };
        TRANSACTIONS.begin();
        crashing.add(1);
        other.add(1);

        commitAfter(server::crash);

        server.start();
        assertThat(crashing.prepared()).hasSize(1);
        Narayana.recover(recovering);
        assertThat(crashing.stored()).isEqualTo(other.stored()).containsExactly(1);
        assertThat(Narayana.logIsClear()).isTrue();
    }
}
