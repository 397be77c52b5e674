package io.bucketpool.jdbc.outages;

import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.testing.jdbc.FakeDriver;
import io.bucketpool.testing.jdbc.Pools;
import io.bucketpool.testing.jdbc.Sql;
import java.sql.Connection;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** A look for silence needs the password, and a store that hangs is no sign that the database does. */
public class HungStoreTest {
    private static final Semaphore OPEN = new Semaphore(1);

    public static final class Store implements Supplier<String> {
        @Override
        public String get() {
            OPEN.acquireUninterruptibly();
            OPEN.release();
            return "a-password";
        }
    }

    @Test
    void aSlowCallIsNotEndedThoughThePoolCannotKnockOnItsDriversSocket() throws Exception {
        try (FakeDriver driver = new FakeDriver();
                Pools pools = new Pools()) {
            driver.on("Statement.execute", arguments -> {
                Thread.sleep(5_000);
                return false;
            });
            Connection handle = pools.start(
                            driver.url,
                            "user",
                            "shop",
                            "passwordSupplier",
                            Store.class.getName(),
                            "silenceTimeoutMillis",
                            "2s")
                    .getConnection();
            OPEN.acquire();
            try {
                Sql.execute(handle, "SELECT 1");
            } finally {
                OPEN.release();
            }

            assertThat(handle.isClosed()).isFalse();
        }
    }
}
