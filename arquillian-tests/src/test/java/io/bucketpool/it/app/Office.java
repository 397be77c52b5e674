package io.bucketpool.it.app;

import jakarta.ejb.AsyncResult;
import jakarta.ejb.Asynchronous;
import jakarta.ejb.EJB;
import jakarta.ejb.Stateless;
import jakarta.ejb.TransactionAttribute;
import jakarta.ejb.TransactionAttributeType;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;

/**
 * Endpoints that borrow through the {@link Clerk}. Those that take a latch keep their connections until it opens. They run on
 * the server's threads, so no test is on their stacks.
 */
@Stateless
@Asynchronous
public class Office {
    @EJB
    private Clerk clerk;

    public Future<String> order(CountDownLatch goOn) throws InterruptedException {
        String text = "order " + UUID.randomUUID();
        clerk.persist(text);
        goOn.await();
        return new AsyncResult<>(text);
    }

    public Future<String> report(CountDownLatch goOn) throws InterruptedException {
        String text = "report " + UUID.randomUUID();
        clerk.persist(text);
        goOn.await();
        return new AsyncResult<>(text);
    }

    /** Then needs a second connection. */
    public Future<String> pay(CountDownLatch goOn) throws InterruptedException {
        String text = "payment " + UUID.randomUUID();
        clerk.persist(text);
        goOn.await();
        clerk.persistInOwnTransaction("audit of " + text);
        return new AsyncResult<>(text);
    }

    /** Reads and writes in one transaction, through JPA and through two handles at once. */
    public Future<String> amend() throws SQLException {
        String text = "amendment " + UUID.randomUUID();
        clerk.isPersisted(text);
        clerk.persist(text);
        try (Connection connection = Jndi.pool("east").getConnection()) {
            Notes.add(connection, "reason for " + text);
            clerk.add(Jndi.pool("east"), "audit of " + text);
        }
        clerk.persistAtCommit("copy of " + text);
        return new AsyncResult<>(text);
    }

    /** Has a transaction for each step, one after the other. */
    @TransactionAttribute(TransactionAttributeType.NOT_SUPPORTED)
    public Future<String> file() throws SQLException {
        String text = "file " + UUID.randomUUID();
        Notes.count(Jndi.pool("east"), text);
        clerk.isPersisted(text);
        clerk.persistAtCommit(text);
        return new AsyncResult<>(text);
    }
}
