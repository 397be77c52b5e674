package io.bucketpool.demo.app;

import jakarta.ws.rs.ApplicationPath;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.Application;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.ext.ExceptionMapper;
import jakarta.ws.rs.ext.Provider;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Puts the endpoints under {@code /demo}, and answers their errors in plain text. */
@ApplicationPath("/")
public class Shop extends Application {
    /** Passes on the pool's own explanation. */
    @Provider
    public static class Unavailable implements ExceptionMapper<SQLException> {
        @Override
        public Response toResponse(SQLException failure) {
            return text(Response.Status.SERVICE_UNAVAILABLE, String.valueOf(failure.getMessage()));
        }
    }

    static long millis(@Nullable String given) {
        if (given == null || !given.matches("[0-9]{1,6}")) {
            throw new WebApplicationException(
                    text(Response.Status.BAD_REQUEST, "Give millis, a whole number from 0 to 999999."));
        }
        return Long.parseLong(given);
    }

    private static Response text(Response.Status status, String message) {
        return Response.status(status)
                .type(MediaType.TEXT_PLAIN_TYPE.withCharset("UTF-8"))
                .entity(message + "\n")
                .build();
    }
}
