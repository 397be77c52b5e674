package io.bucketpool.it;

import io.bucketpool.it.app.Clerk;
import io.bucketpool.it.app.Jndi;
import io.bucketpool.it.stage.Application;
import jakarta.enterprise.concurrent.ManagedThreadFactory;
import jakarta.transaction.Status;
import jakarta.transaction.UserTransaction;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import javax.sql.DataSource;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.junit5.ArquillianExtension;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;

/** Tests that run inside the server, as part of an application. */
@ExtendWith(ArquillianExtension.class)
public abstract class InServer {
    /** For asking PostgreSQL about the other pools without disturbing them. */
    DataSource witness;

    UserTransaction transaction;
    Clerk clerk;

    @Deployment
    public static WebArchive application() {
        return Application.withTests();
    }

    @BeforeEach
    void lookUp() {
        witness = Jndi.pool("witness");
        transaction = Jndi.transaction();
        clerk = Jndi.clerk();
    }

    @AfterEach
    void leaveNoTransaction() throws Exception {
        if (transaction.getStatus() != Status.STATUS_NO_TRANSACTION) {
            transaction.rollback();
        }
        transaction.setTransactionTimeout(0);
    }

    static <T> Future<T> start(Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        Jndi.<ManagedThreadFactory>lookUp("java:comp/DefaultManagedThreadFactory")
                .newThread(task)
                .start();
        return task;
    }
}
