package io.bucketpool.it.shop;

import jakarta.annotation.Resource;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.transaction.UserTransaction;
import java.io.IOException;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import javax.sql.DataSource;
import org.postgresql.PGConnection;
import org.postgresql.util.PSQLException;

/** An application that was written for a server's own pool, and knows its driver. */
@WebServlet(value = "/*", loadOnStartup = 1)
public class Shop extends HttpServlet {
    private static final long serialVersionUID = 1L;

    @PersistenceContext
    private transient EntityManager entities;

    @Resource
    private transient UserTransaction transaction;

    private transient DataSource source;

    @Override
    public void init() throws ServletException {
        try {
            source = InitialContext.doLookup(getServletContext().getInitParameter("source"));
        } catch (NamingException e) {
            throw new ServletException(e);
        }
    }

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        try {
            order();
            try (Connection connection = source.getConnection();
                    Statement statement = connection.createStatement()) {
                useTheDriver(connection.unwrap(PGConnection.class), statement);
                response.getWriter().print(connection.getClass().getName().contains("bucketpool") ? "ours" : "own");
            }
        } catch (Exception | LinkageError e) {
            response.setStatus(500);
            e.printStackTrace(response.getWriter());
        }
    }

    private void order() throws Exception {
        transaction.begin();
        entities.persist(new Purchase());
        if (entities.getDelegate().getClass().getName().contains("hibernate")) {
            entities.persist(new Basket());
        }
        transaction.commit();
    }

    private static void useTheDriver(PGConnection driver, Statement statement) throws SQLException, IOException {
        driver.getCopyAPI().copyIn("COPY purchase FROM STDIN", new StringReader("copied\n"));
        statement.execute("LISTEN shop; NOTIFY shop");
        if (driver.getNotifications(10_000).length == 0) {
            throw new IllegalStateException("No notification came");
        }
        try {
            statement.execute("UNLISTEN shop");
            statement.execute("SELECT 1 / 0");
        } catch (PSQLException byItsClass) {
            return;
        }
        throw new IllegalStateException("The database divided by zero");
    }
}
