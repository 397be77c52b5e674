package io.bucketpool.it.app;

import jakarta.annotation.Resource;
import jakarta.ejb.SessionContext;
import jakarta.ejb.Stateless;
import jakarta.ejb.TransactionAttribute;
import jakarta.ejb.TransactionAttributeType;
import java.sql.SQLException;
import javax.sql.DataSource;

/** Writes notes in container-managed transactions. */
@Stateless
public class Clerk {
    @Resource(lookup = "java:global/jdbc/orders")
    private DataSource orders;

    @Resource
    private SessionContext context;

    public void add(String text) throws SQLException {
        Notes.add(orders, text);
    }

    public void addAndRollBack(String text) throws SQLException {
        Notes.add(orders, text);
        context.setRollbackOnly();
    }

    @TransactionAttribute(TransactionAttributeType.REQUIRES_NEW)
    public void addInOwnTransaction(String text) throws SQLException {
        Notes.add(orders, text);
    }
}
