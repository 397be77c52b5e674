package io.bucketpool.demo.app;

import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import javax.sql.DataSource;

/** {@code GET /demo/leak} forgets a connection in a transaction, for an operator to find. */
@Path("leak")
@Produces(MediaType.TEXT_PLAIN)
public class LeakResource {
    @GET
    public String importCustomers() throws SQLException, InterruptedException, ExecutionException {
        DataSource pool = ShopDao.pool();
        // Payara takes back what a request's own thread leaves open.
        FutureTask<Connection> job = new FutureTask<>(() -> leak(pool.getConnection()));
        new Thread(job, "customer-import").start();
        job.get();
        return "Done.\n";
    }

    private static Connection leak(Connection connection) throws SQLException {
        Statement statement = connection.createStatement();
        statement.execute("CREATE TABLE IF NOT EXISTS customer (name VARCHAR, card VARCHAR)");
        connection.setAutoCommit(false);
        statement.execute("INSERT INTO customer VALUES ('Example', '4111 1111 1111 1111')");
        return connection;
    }
}
