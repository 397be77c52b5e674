package io.bucketpool.jdbc.databases;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.jdbc.BucketDataSource;
import io.bucketpool.testing.Postgres;
import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import jakarta.persistence.Lob;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Blob;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import javax.management.JMException;
import javax.management.ObjectName;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.hibernate.Hibernate;
import org.hibernate.SessionFactory;
import org.hibernate.jpa.HibernatePersistenceConfiguration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.jdbc.support.SqlArrayValue;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

/** The libraries that applications put on a data source, over PostgreSQL. */
@Timeout(120)
class ClientsTest {
    private static final AtomicInteger DATABASES = new AtomicInteger();

    @AutoClose
    private static Postgres postgres;

    private final String name = "clients" + DATABASES.incrementAndGet();
    private BucketDataSource dataSource;
    private JdbcTemplate jdbc;

    @Entity(name = "Letter")
    static class Letter {
        @Id
        @GeneratedValue
        Long id;

        String[] tags;

        @Lob
        String text;

        @Lob
        Blob scan;
    }

    @BeforeAll
    static void launch() {
        postgres = Postgres.launch();
    }

    @BeforeEach
    void startPool() throws SQLException {
        Properties settings = new Properties();
        settings.putAll(Map.of(
                "poolName", name,
                "url", postgres.createDatabase(name),
                "user", postgres.user(),
                "password", postgres.password()));
        dataSource = new BucketDataSource(settings);
        jdbc = new JdbcTemplate(dataSource);
    }

    @AfterEach
    void noConnectionWasLeakedReplacedOrLeftInATransaction() throws JMException {
        try (BucketDataSource closed = dataSource) {
            assertThat(jdbc.queryForList("SELECT pid FROM pg_stat_activity WHERE state LIKE 'idle in%'"))
                    .isEmpty();
            assertThat(attribute("InUse")).isEqualTo(0);
            assertThat((Long) attribute("Connects")).isLessThanOrEqualTo(8);
        }
    }

    @Test
    void hibernateStoresAndReadsBatchesArraysAndLargeObjects() {
        byte[] scan = new byte[200_000];
        new Random(1).nextBytes(scan);
        try (SessionFactory factory = new HibernatePersistenceConfiguration(name)
                .managedClass(Letter.class)
                .property("jakarta.persistence.nonJtaDataSource", dataSource)
                .property("hibernate.hbm2ddl.auto", "create-only")
                .property("hibernate.jdbc.batch_size", 10)
                .createEntityManagerFactory()) {
            factory.inTransaction(session -> {
                for (int i = 0; i < 3; i++) {
                    Letter letter = new Letter();
                    letter.tags = new String[] {"post", "n" + i};
                    letter.text = "Dear reader " + i;
                    letter.scan = Hibernate.getLobHelper().createBlob(new ByteArrayInputStream(scan), scan.length);
                    session.persist(letter);
                }
            });
            assertThatThrownBy(() -> factory.inTransaction(session -> {
                        session.createMutationQuery("delete from Letter").executeUpdate();
                        throw new IllegalStateException("Second thoughts");
                    }))
                    .hasMessage("Second thoughts");
            factory.inTransaction(session -> {
                Letter letter = session.createSelectionQuery(
                                "from Letter where array_contains(tags, :tag)", Letter.class)
                        .setParameter("tag", "n1")
                        .getSingleResult();
                assertThat(letter.tags).containsExactly("post", "n1");
                assertThat(letter.text).isEqualTo("Dear reader 1");
                session.doWork(
                        connection -> assertThat(letter.scan.getBinaryStream()).hasBinaryContent(scan));
            });
            Letter detached = factory.fromTransaction(session -> session.find(Letter.class, 1L));
            assertThatThrownBy(() -> factory.inTransaction(session -> session.merge(detached)))
                    .hasMessageContainingAll("in the transaction that loaded it", "byte[]");
        }
    }

    @Test
    void flywayMigratesWithCopyAndRollsBackAFailedScript(@TempDir Path scripts) throws IOException {
        Files.writeString(scripts.resolve("V1__cities.sql"), """
                CREATE TABLE city (name TEXT PRIMARY KEY);
                COPY city FROM stdin;
                Oslo
                Lima
                \\.
                """);
        Flyway flyway = Flyway.configure()
                .dataSource(dataSource)
                .schemas("atlas")
                .locations("filesystem:" + scripts)
                .load();
        assertThat(flyway.migrate().migrationsExecuted).isEqualTo(1);

        Files.writeString(
                scripts.resolve("V2__twice.sql"),
                "INSERT INTO city VALUES ('Rome'); INSERT INTO city VALUES ('Oslo');");
        assertThatThrownBy(() -> Flyway.configure()
                        .configuration(flyway.getConfiguration())
                        .load()
                        .migrate())
                .isInstanceOf(FlywayException.class)
                .hasMessageContaining("duplicate key");

        assertThat(jdbc.queryForList("SELECT name FROM atlas.city", String.class))
                .containsExactlyInAnyOrder("Oslo", "Lima");
        assertThat(jdbc.queryForList("SELECT pid FROM pg_locks WHERE locktype = 'advisory'"))
                .isEmpty();
    }

    @Test
    void springNestsTransactionsTranslatesErrorsAndBindsArrays() {
        jdbc.execute("CREATE TABLE item (id INT PRIMARY KEY)");
        TransactionTemplate outer = new TransactionTemplate(new JdbcTransactionManager(dataSource));
        outer.setIsolationLevel(TransactionDefinition.ISOLATION_SERIALIZABLE);
        TransactionTemplate nested = new TransactionTemplate(outer.getTransactionManager());
        nested.setPropagationBehavior(TransactionDefinition.PROPAGATION_NESTED);

        outer.executeWithoutResult(status -> {
            jdbc.batchUpdate("INSERT INTO item VALUES (?)", List.of(new Object[] {1}, new Object[] {2}));
            assertThatThrownBy(
                            () -> nested.executeWithoutResult(inner -> jdbc.update("INSERT INTO item VALUES (3), (1)")))
                    .isInstanceOf(DuplicateKeyException.class);
        });

        Integer[] found = jdbc.queryForObject(
                "SELECT array_agg(id ORDER BY id) FROM item WHERE id = ANY(?)",
                (row, number) -> (Integer[]) row.getArray(1).getArray(),
                new SqlArrayValue("integer", 1, 2, 3));
        assertThat(found).containsExactly(1, 2);
    }

    @Test
    void springsRowsKeepTheirArraysAndXmlAfterTheConnectionIsReturned() throws SQLException {
        Map<String, Object> row = jdbc.queryForList("SELECT ARRAY['a', 'b'] AS tags, XML '<a/>' AS page")
                .get(0);

        assertThat(row.get("tags")).hasToString("{a,b}");
        assertThat((String[]) ((java.sql.Array) row.get("tags")).getArray()).containsExactly("a", "b");
        assertThat(((org.postgresql.jdbc.PgSQLXML) row.get("page")).getString()).isEqualTo("<a/>");
    }

    @Test
    void springCopiesInAndOutWithinATransaction() {
        jdbc.execute("CREATE TABLE item (id INT PRIMARY KEY)");
        String copied = new TransactionTemplate(new JdbcTransactionManager(dataSource))
                .execute(status -> jdbc.execute((ConnectionCallback<String>) ClientsTest::copyInAndOut));
        assertThat(copied).isEqualTo("1\n2\n");
        assertThat(jdbc.queryForList("SELECT id FROM item", Integer.class)).containsExactly(1, 2);
    }

    private static String copyInAndOut(Connection connection) throws SQLException {
        CopyManager copy = connection.unwrap(PGConnection.class).getCopyAPI();
        try {
            copy.copyIn("COPY item FROM STDIN", new StringReader("1\n2\n"));
            StringWriter out = new StringWriter();
            copy.copyOut("COPY item TO STDOUT", out);
            return out.toString();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Object attribute(String attribute) throws JMException {
        return ManagementFactory.getPlatformMBeanServer()
                .getAttribute(new ObjectName("io.bucketpool:type=Pool,name=" + name), attribute);
    }
}
