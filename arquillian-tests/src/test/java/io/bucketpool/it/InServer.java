package io.bucketpool.it;

import io.bucketpool.it.stage.Application;
import jakarta.annotation.Resource;
import jakarta.transaction.Status;
import jakarta.transaction.UserTransaction;
import javax.sql.DataSource;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.junit5.ArquillianExtension;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.extension.ExtendWith;

/** Tests that run inside the server, as part of an application. */
@ExtendWith(ArquillianExtension.class)
public abstract class InServer {
    @Resource(lookup = "java:global/jdbc/orders")
    DataSource orders;

    /** For asking PostgreSQL about the other pools without disturbing them. */
    @Resource(lookup = "java:global/jdbc/witness")
    DataSource witness;

    @Resource
    UserTransaction transaction;

    @Deployment
    public static WebArchive application() {
        return Application.create().addClass(InServer.class);
    }

    @AfterEach
    void leaveNoTransaction() throws Exception {
        if (transaction.getStatus() != Status.STATUS_NO_TRANSACTION) {
            transaction.rollback();
        }
        transaction.setTransactionTimeout(0);
    }
}
