package io.bucketpool.it.mill;

import jakarta.batch.api.chunk.AbstractItemWriter;
import jakarta.transaction.Synchronization;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import javax.sql.DataSource;

/** Stores each item. It can halt the JVM when the second chunk and its checkpoint are written, and not yet committed. */
public class Sacks extends AbstractItemWriter implements Synchronization {
    static final String MISHAP = "mill.mishap";

    @Override
    public void writeItems(List<Object> items) throws NamingException, SQLException {
        DataSource source = InitialContext.doLookup("jdbc/mill");
        try (Connection connection = source.getConnection();
                PreparedStatement insert = connection.prepareStatement("INSERT INTO sack VALUES (?)")) {
            for (Object item : items) {
                insert.setObject(1, item);
                insert.executeUpdate();
            }
        }
        if (items.contains(11) && "halt".equals(System.getProperty(MISHAP))) {
            TransactionSynchronizationRegistry transaction =
                    InitialContext.doLookup("java:comp/TransactionSynchronizationRegistry");
            transaction.registerInterposedSynchronization(this);
        }
    }

    @Override
    public void beforeCompletion() {
        Runtime.getRuntime().halt(1);
    }

    @Override
    public void afterCompletion(int status) {}
}
