package io.bucketpool.demo.app;

import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.sql.SQLException;

/** {@code GET /demo/order} is always quick. */
@Path("order")
@Produces(MediaType.TEXT_PLAIN)
public class OrderResource {
    @GET
    public String place() throws SQLException {
        return "Placed by database session " + ShopDao.number("SELECT SESSION_ID(), SLEEP(?)", 2) + ".\n";
    }
}
