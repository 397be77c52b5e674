package io.bucketpool.it.app;

import jakarta.annotation.Resource;
import jakarta.ejb.SessionContext;
import jakarta.ejb.Stateless;
import jakarta.ejb.TransactionAttribute;
import jakarta.ejb.TransactionAttributeType;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import java.sql.SQLException;
import javax.sql.DataSource;

/** Works in container-managed transactions. */
@Stateless
public class Clerk {
    @Resource(name = "notes")
    private DataSource injected;

    @PersistenceContext
    private EntityManager entities;

    @Resource
    private SessionContext context;

    public String injectedDatabase() throws SQLException {
        return Notes.query(injected, "SELECT current_database()");
    }

    public void add(DataSource source, String text) throws SQLException {
        Notes.add(source, text);
    }

    public void addAndRollBack(DataSource source, String text) throws SQLException {
        Notes.add(source, text);
        context.setRollbackOnly();
    }

    @TransactionAttribute(TransactionAttributeType.REQUIRES_NEW)
    public void addInOwnTransaction(DataSource source, String text) throws SQLException {
        Notes.add(source, text);
    }

    /** Into the database {@code east}. */
    public void persist(String text) {
        entities.persist(new Note(text));
        entities.flush();
    }

    @TransactionAttribute(TransactionAttributeType.REQUIRES_NEW)
    public void persistInOwnTransaction(String text) {
        persist(text);
    }

    /** Borrows only in the commit, when this method has returned. */
    public void persistAtCommit(String text) {
        entities.persist(new Note(text));
    }

    public boolean isPersisted(String text) {
        return entities.find(Note.class, text) != null;
    }
}
