package io.bucketpool.it;

import static io.bucketpool.it.app.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.it.app.Notes;
import io.bucketpool.it.app.PoolControls;
import jakarta.annotation.Resource;
import jakarta.transaction.Synchronization;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.sql.Connection;
import java.sql.SQLInvalidAuthorizationSpecException;
import java.sql.SQLTransactionRollbackException;
import java.sql.SQLTransientConnectionException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import javax.naming.InitialContext;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;

public class LendingIT extends InServer {
    @Resource(lookup = "java:global/jdbc/tiny")
    private DataSource tiny;

    @Resource
    private TransactionSynchronizationRegistry registry;

    @Test
    void eachNameLeadsToItsOwnDatabaseByInjectionOrByLookup() throws Exception {
        DataSource stock = InitialContext.doLookup("java:global/jdbc/stock");

        assertThat(Notes.query(orders, "SELECT current_database()")).isEqualTo("orders");
        assertThat(Notes.query(stock, "SELECT current_database()")).isEqualTo("stock");
    }

    @Test
    void theServerNeitherCapsThePoolNorKeepsItsConnections() throws Exception {
        PoolControls pool = PoolControls.of("orders");
        List<Connection> taken = new ArrayList<>();
        Set<String> backends = new HashSet<>();
        try {
            while (taken.size() < 48) {
                taken.add(orders.getConnection());
                backends.add(Notes.query(taken.get(taken.size() - 1), "SELECT pg_backend_pid()"));
            }
            assertThat(backends).hasSize(48);
            assertThat(pool.count("InUse")).isEqualTo(48);
        } finally {
            for (Connection connection : taken) {
                connection.close();
            }
        }

        assertThat(pool.count("InUse")).isZero();
        pool.call("defragment");
        eventually().until(() -> Notes.sessions(witness, "orders") == 4);
    }

    @Test
    void anExhaustedPoolGivesItsOwnExceptionAfterOneTimeoutAndLosesNothing() throws Exception {
        PoolControls pool = PoolControls.of("tiny");
        int timeoutsBefore = pool.count("Timeouts");
        try (Connection first = tiny.getConnection();
                Connection second = tiny.getConnection()) {
            pool.set("BorrowTimeoutMillis", 50L);
            assertExhausted();
            Notes.add(first, "exhausted");
            Notes.add(second, "exhausted");
        } finally {
            pool.set("BorrowTimeoutMillis", 30_000L);
        }

        assertThat(pool.count("Timeouts")).isEqualTo(timeoutsBefore + 1);
        assertThat(Notes.count(tiny, "exhausted")).isEqualTo(2);
        assertThat(pool.count("InUse")).isZero();
    }

    @Test
    void aTransactionThatFoundNoConnectionCanTryAgain() throws Exception {
        PoolControls pool = PoolControls.of("tiny");
        int timeoutsBefore = pool.count("Timeouts");
        transaction.begin();
        try {
            pool.call("suspend");
            pool.set("BorrowTimeoutMillis", 50L);
            assertExhausted();
        } finally {
            pool.set("BorrowTimeoutMillis", 30_000L);
            pool.call("resume");
        }
        Notes.add(tiny, "second try");
        transaction.rollback();

        assertThat(pool.count("Timeouts")).isEqualTo(timeoutsBefore + 1);
        assertThat(Notes.count(tiny, "second try")).isZero();
    }

    @Test
    void aTransactionThatTimesOutWhileItWaitsGetsNoConnection() throws Exception {
        PoolControls pool = PoolControls.of("tiny");
        pool.call("suspend");
        transaction.setTransactionTimeout(1);
        transaction.begin();
        CountDownLatch rolledBack = new CountDownLatch(1);
        registry.registerInterposedSynchronization(new Synchronization() {
            @Override
            public void beforeCompletion() {}

            @Override
            public void afterCompletion(int status) {
                rolledBack.countDown();
            }
        });
        FutureTask<Object> resume = new FutureTask<>(() -> {
            rolledBack.await();
            return pool.call("resume");
        });
        new Thread(resume).start();

        assertThatThrownBy(tiny::getConnection).isInstanceOf(SQLTransactionRollbackException.class);
        transaction.rollback();
        resume.get();

        assertThat(pool.count("InUse")).isZero();
        assertThat(Notes.query(tiny, "SELECT current_database()")).isEqualTo("tiny");
    }

    @Test
    void anotherUsersCredentialsAreRefused() {
        assertThatThrownBy(() -> orders.getConnection("someone", "else"))
                .isInstanceOf(SQLInvalidAuthorizationSpecException.class);
    }

    private void assertExhausted() {
        assertThatThrownBy(tiny::getConnection)
                .isExactlyInstanceOf(SQLTransientConnectionException.class)
                .hasMessageContaining("tiny");
    }
}
