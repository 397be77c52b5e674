package io.bucketpool.jdbc.handles;

import static io.bucketpool.testing.jdbc.Sql.execute;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.jdbc.BucketDataSource;
import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.testing.jdbc.Pools;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Lob;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Random;
import org.hibernate.Hibernate;
import org.hibernate.SessionFactory;
import org.hibernate.jpa.HibernatePersistenceConfiguration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** H2's large objects, which outlast their handle. */
@Timeout(120)
class DetachedEntityTest {
    @AutoClose
    private final Pools pools = new Pools();

    @Entity(name = "Scan")
    static class Scan {
        @Id
        long id;

        String title;

        @Lob
        Blob image;

        @Lob
        Clob words;
    }

    @Test
    void anEntityIsFoundInOneTransactionAndSavedInAnother() throws Exception {
        byte[] image = new byte[200_000];
        new Random(1).nextBytes(image);
        try (BucketDataSource source = new BucketDataSource()) {
            source.setUrl("jdbc:h2:mem:");
            try (SessionFactory factory = new HibernatePersistenceConfiguration("scans")
                    .managedClass(Scan.class)
                    .property("jakarta.persistence.nonJtaDataSource", source)
                    .property("hibernate.hbm2ddl.auto", "create-only")
                    .createEntityManagerFactory()) {
                Scan scan = new Scan();
                scan.image = Hibernate.getLobHelper().createBlob(image);
                scan.words = Hibernate.getLobHelper().createClob("word ".repeat(10_000));
                factory.inTransaction(session -> session.persist(scan));

                Scan detached = factory.fromTransaction(session -> session.find(Scan.class, 0L));
                detached.title = "Saved";
                factory.inTransaction(session -> session.merge(detached));

                Scan saved = factory.fromTransaction(session -> session.find(Scan.class, 0L));
                assertThat(saved.title).isEqualTo("Saved");
                assertThat(saved.image.getBinaryStream()).hasBinaryContent(image);
                assertThat(saved.words.getSubString(1, 60_000)).isEqualTo("word ".repeat(10_000));
            }
        }
    }

    @Test
    void oneFromAClosedHandleCanBeBoundButNotWrittenAndEndsWithItsConnection() throws SQLException {
        JdbcPool pool = pools.start("jdbc:h2:mem:");
        Blob blob;
        try (Connection handle = pool.getConnection()) {
            execute(handle, "CREATE TABLE kept (data BLOB)");
            blob = handle.createBlob();
            blob.setBytes(1, new byte[] {1, 2});
        }
        try (Connection next = pool.getConnection()) {
            var insert = next.prepareStatement("INSERT INTO kept VALUES (?)");
            insert.setBlob(1, blob);
            insert.execute();
            ResultSet row = next.createStatement().executeQuery("SELECT data FROM kept");
            row.next();
            assertThat(row.getBytes(1)).containsExactly(1, 2);
            assertThatThrownBy(() -> blob.setBytes(1, new byte[1]))
                    .hasMessageContaining("in the transaction that loaded it");
        }
        pool.close();
        assertThatThrownBy(blob::length).hasMessageContaining("in the transaction that loaded it");
    }
}
