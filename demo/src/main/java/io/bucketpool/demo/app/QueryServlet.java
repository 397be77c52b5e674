package io.bucketpool.demo.app;

import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import javax.sql.DataSource;

/** {@code GET /demo/query?millis=N} runs a query that keeps its connection for that long. */
@WebServlet(urlPatterns = "/query", loadOnStartup = 1)
@SuppressWarnings("serial") // The container never serializes a servlet.
public final class QueryServlet extends HttpServlet {
    @SuppressWarnings("NullAway.Init")
    private DataSource dataSource;

    @Override
    @SuppressWarnings("BanJNDI") // The name is a constant.
    public void init() throws ServletException {
        try {
            dataSource = InitialContext.doLookup("jdbc/demo");
        } catch (NamingException e) {
            throw new ServletException(e);
        }
        try (Connection connection = dataSource.getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute("CREATE ALIAS IF NOT EXISTS SLEEP FOR 'java.lang.Thread.sleep(long)'");
        } catch (SQLException e) {
            throw new ServletException(e);
        }
    }

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        response.setContentType("text/plain;charset=UTF-8");
        String millis = request.getParameter("millis");
        if (millis == null || !millis.matches("[0-9]{1,6}")) {
            response.setStatus(HttpServletResponse.SC_BAD_REQUEST);
            response.getWriter().println("Give millis, a whole number from 0 to 999999.");
            return;
        }
        try {
            int session = query(Long.parseLong(millis));
            response.getWriter().println("Answered by database session " + session + ".");
        } catch (SQLException e) {
            response.setStatus(HttpServletResponse.SC_SERVICE_UNAVAILABLE);
            response.getWriter().println(e.getMessage());
        }
    }

    private int query(long millis) throws SQLException {
        try (Connection connection = dataSource.getConnection();
                PreparedStatement query = connection.prepareStatement("SELECT SESSION_ID(), SLEEP(?)")) {
            query.setLong(1, millis);
            try (ResultSet row = query.executeQuery()) {
                row.next();
                return row.getInt(1);
            }
        }
    }
}
