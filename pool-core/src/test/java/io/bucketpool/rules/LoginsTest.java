package io.bucketpool.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.Lease;
import io.bucketpool.TestPools;
import io.bucketpool.internal.access.Internals;
import io.bucketpool.testing.Changes;
import io.bucketpool.testing.simulation.FakeConnector;
import io.bucketpool.testing.simulation.FakeConnector.Link;
import io.bucketpool.testing.simulation.OneDatabase;
import io.bucketpool.testing.simulation.SimulatedPool;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Refused logins and {@code failFast}, in simulated time. */
@Tag("rules")
class LoginsTest extends SimulatedPool {
    private final List<Long> logins = new ArrayList<>();
    private String password = "wrong";
    private String accepted = "right";

    /** The fake database, behind a password. */
    private final class Guarded extends OneDatabase {
        private String tried;

        Guarded() {
            super(database);
        }

        @Override
        public Link open(String node, Duration timeout) throws Exception {
            logins.add(time.millis());
            tried = password;
            time.sleep(10);
            if (!tried.equals(accepted)) {
                throw new SecurityException("Access denied");
            }
            return database.open(timeout);
        }

        @Override
        public boolean isRefusal(Throwable failure) {
            return failure instanceof SecurityException;
        }

        @Override
        public boolean hasNewCredentials() {
            return !password.equals(tried);
        }
    }

    @Test
    void withNoBorrowerAWrongPasswordIsTriedOnce() {
        startGuarded("");
        time.sleep(3_600_000);
        assertThat(logins).hasSize(1);

        password = "right";
        time.sleep(6_000);
        assertThat(picture()).isEqualTo("........");
    }

    @ParameterizedTest
    @ValueSource(strings = {"failFast=false", "failFast=true"})
    void borrowersCauseRareRetriesAndAreServedOnceTheDatabaseAccepts(String settings) {
        startGuarded(settings);
        for (int second = 0; second < 170; second++) {
            borrowers(1, 1);
            time.sleep(1_000);
        }
        assertThat(logins).as("at 0, 15, 45, 105 and 165 s").hasSize(5);

        accepted = "wrong";
        for (int second = 0; second < 62; second++) {
            borrowers(1, 1);
            time.sleep(1_000);
        }
        assertThat(useOnce()).isNotNull();
    }

    @Test
    void aChangedPasswordServesAWaitingBorrowerAtOnce() {
        startGuarded("");
        time.sleep(2_000);
        password = "right";

        useOnce();

        assertThat(time.millis()).isLessThan(2_100);
    }

    @Test
    void aTestOfTheConnectionTriesAtOnceAndThePoolThenFills() throws Exception {
        startGuarded("");
        time.sleep(100);
        accepted = "wrong";

        Internals.engine(pool).connectUnpooled().close();

        time.sleep(100);
        assertThat(picture()).isEqualTo("........");
    }

    @Test
    void theFirstConnectGoesAloneUnlessItHangs() {
        password = "right";
        database.connectMillis = FakeConnector.HANG;
        startGuarded("");
        time.sleep(100);
        database.connectMillis = 0;

        useOnce();

        assertThat(logins).startsWith(0L, 7_500L, 7_500L);
    }

    @Test
    void failFastAppliesOnlyWhileConnectsFailAndNothingIsOpen() {
        database.capacity = 1;
        start("failFast=true");
        Lease<Link> only = borrow();
        Borrower waiter = borrower();
        time.sleep(5_000);
        assertThat(waiter.failure).isNull();

        database.capacity = 0;
        only.markBroken();
        giveBack(List.of(only));

        assertThat(waiter.failure).hasMessageContainingAll("failFast", "too many connections");
        assertThat(borrower().waited).isZero();
        database.capacity = 8;
        time.sleep(5_100);
        assertThat(borrower().lease).isNotNull();
    }

    private void startGuarded(String settings) {
        pool = TestPools.start("test", Changes.settings(settings), new Guarded(), time);
        time.settle();
    }
}
