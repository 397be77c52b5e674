package io.bucketpool.demo.app;

import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** {@code GET /demo/report?millis=N} runs a report that takes about that long. */
@Path("report")
@Produces(MediaType.TEXT_PLAIN)
public class ReportResource {
    /** H2 looks for a cancel between rows, so the sleep comes in pieces of 5 ms. */
    private static final String SQL = "SELECT SUM(COALESCE(SLEEP(5), 1)) FROM SYSTEM_RANGE(1, ?)";

    @GET
    public String monthly(@QueryParam("millis") @Nullable String millis) throws SQLException {
        return "The report has " + ShopDao.number(SQL, Shop.millis(millis) / 5) + " rows.\n";
    }
}
