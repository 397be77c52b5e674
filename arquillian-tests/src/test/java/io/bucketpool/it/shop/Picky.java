package io.bucketpool.it.shop;

import jakarta.annotation.Resource;
import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;
import jakarta.servlet.annotation.WebListener;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import javax.sql.DataSource;

/** An application that starts only with the server's own pool. */
@WebListener
public class Picky implements ServletContextListener {
    /** Only so that the server starts the pool first. */
    @Resource
    private DataSource defaultSource;

    @Override
    public void contextInitialized(ServletContextEvent event) {
        try {
            Object source = InitialContext.doLookup("jdbc/shop");
            if (source.getClass().getName().contains("bucketpool")) {
                throw new IllegalStateException("Not the pool that I know");
            }
        } catch (NamingException notYetBound) {
            throw new IllegalStateException(notYetBound);
        }
    }
}
