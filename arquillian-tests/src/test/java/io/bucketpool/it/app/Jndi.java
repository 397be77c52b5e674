package io.bucketpool.it.app;

import jakarta.transaction.TransactionManager;
import jakarta.transaction.UserTransaction;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import javax.sql.DataSource;

/** What the application looks up, by names that both servers know. */
public final class Jndi {
    private Jndi() {}

    public static DataSource pool(String name) {
        return lookUp("jdbc/" + name);
    }

    public static UserTransaction transaction() {
        return lookUp("java:comp/UserTransaction");
    }

    /** This one has no portable name. */
    public static TransactionManager manager() {
        return lookUp(isPayara() ? "java:appserver/TransactionManager" : "java:/TransactionManager");
    }

    public static boolean isPayara() {
        return System.getProperty("com.sun.aas.instanceRoot") != null;
    }

    public static Clerk clerk() {
        return lookUp("java:module/Clerk");
    }

    public static <T> T lookUp(String name) {
        try {
            return InitialContext.doLookup(name);
        } catch (NamingException e) {
            throw new IllegalStateException(e);
        }
    }
}
