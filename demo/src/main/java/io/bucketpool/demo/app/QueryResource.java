package io.bucketpool.demo.app;

import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** {@code GET /demo/query?millis=N} runs a query that keeps its connection for that long. */
@Path("query")
@Produces(MediaType.TEXT_PLAIN)
public class QueryResource {
    @GET
    public String run(@QueryParam("millis") @Nullable String millis) throws SQLException {
        long session = ShopDao.number("SELECT SESSION_ID(), SLEEP(?)", Shop.millis(millis));
        return "Answered by database session " + session + ".\n";
    }
}
