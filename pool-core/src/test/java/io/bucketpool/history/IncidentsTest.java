package io.bucketpool.history;

import static io.bucketpool.TestPools.operations;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.bucketpool.SlotSnapshot.Activity;
import io.bucketpool.internal.history.Incident;
import io.bucketpool.internal.history.Scene;
import io.bucketpool.internal.history.Story;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("rules")
class IncidentsTest extends RecordedShop {

    @Test
    void shortWaitsAreNoIncident() {
        start("");
        lasting(MINUTE, loop(32, () -> order(400)));
        time.sleep(MINUTE);

        assertThat(pool.statistics().waitMaxMicros()).isGreaterThan(300_000);
        assertThat(history().incidents()).isEmpty();
    }

    @Test
    void anIncidentHasItsTimesItsVictimsItsSqlAndItsCaller() {
        start("");
        Requests orders = every(100, () -> order(2));
        time.sleep(10_000);

        sql = "SELECT * FROM sale";
        Requests reports = burst(40, () -> report(20_000));
        sql = "SELECT ?";
        lasting(2 * MINUTE, orders);

        assertThat(history().incidents()).singleElement().satisfies(incident -> {
            assertThat(incident.state()).isEqualTo(Incident.State.ENDED);
            assertThat(incident.at()).isEqualTo(at(10_000));
            assertThat(incident.end()).isBetween(at(39_000), at(41_000));
            assertThat(incident.timeouts()).isEqualTo(reports.failures.size()).isPositive();
            assertThat(incident.hit()).isEqualTo(40 - 15);
            assertThat(incident.longestWaitMillis()).isEqualTo(30_000);
            assertThat(incident.worst().slowCaller()).endsWith(".report");
            assertThat(String.join("\n", Story.of(incident)))
                    .contains("Full for slow callers, with 25 waiting", "are running this, the longest for 1")
                    .containsPattern("SELECT \\* FROM sale\n    Borrowed by .*report");
        });
    }

    @Test
    void anIncidentIsOnRecordBeforeAnyWaiterHasGivenUp() {
        start("");
        burst(20, () -> order(HOUR));

        time.sleep(1_000);
        time.settle();

        assertThat(history().incidents()).singleElement().satisfies(incident -> {
            assertThat(incident.state()).isEqualTo(Incident.State.GOING_ON);
            assertThat(incident.hit()).isEqualTo(4);
            assertThat(incident.worst().holders())
                    .extracting(Scene.Holders::count)
                    .containsExactly(16);
        });
    }

    @Test
    void aWaitThatIsLongOnlyBetweenTwoRoundsIsSeenWithItsHolders() {
        start("");
        lasting(5_300, every(100, () -> order(1)));

        burst(17, () -> order(1_150));
        time.sleep(MINUTE);

        assertThat(history().incidents())
                .extracting(
                        Incident::waitedLong,
                        incident -> incident.worst().holders().size())
                .containsExactly(tuple(1L, 1));
    }

    @Test
    void aBorrowerThatFailsAtOnceHasTheHoldersRecordedBeforeTheyGo() {
        start("borrowTimeoutMillis=0 minBuckets=2");
        time.sleep(5_300);

        burst(17, () -> order(50));
        time.sleep(MINUTE);

        assertThat(history().incidents()).singleElement().satisfies(incident -> {
            assertThat(incident.timeouts()).isEqualTo(1);
            assertThat(incident.worst().cause()).startsWith("Full: maxPoolSize allows 16");
            assertThat(incident.worst().holders()).hasSize(1);
        });
    }

    @Test
    void troubleThatComesBackSoonIsTheSameIncident() {
        start("");
        for (long calm : new long[] {20_000, 50_000, 50_000}) {
            burst(17, () -> order(2_000));
            time.sleep(calm);
        }

        assertThat(history().incidents()).extracting(Incident::waitedLong).containsExactly(2L, 1L);
    }

    @Test
    void theOneThatIsIdleInATransactionIsKeptBesideTheLargestGroups() {
        start("");
        does(borrow().connection(), Activity.IN_TRANSACTION, "UPDATE stock SET n = ?");
        for (int kind = 0; kind < 5; kind++) {
            sql = "SELECT * FROM stock" + kind + " FOR UPDATE";
            burst(3, () -> order(HOUR));
        }
        burst(1, () -> order(1));
        time.sleep(5_000);

        assertThat(history().incidents().get(0).worst().holders())
                .hasSize(4)
                .last()
                .extracting(Scene.Holders::sql)
                .isEqualTo("UPDATE stock SET n = ?");
    }

    @Test
    void noCallerIsBlamedWhenAllAreStuck() {
        start("");
        long[] hold = {2};
        Requests orders = every(50, () -> order(hold[0]));
        Requests logins = every(500, () -> login(hold[0]));
        time.sleep(10_000);

        hold[0] = 10_000;
        time.sleep(8_000);
        orders.stopped = true;
        logins.stopped = true;

        assertThat(history().incidents().get(0).worst().slowCaller()).isEmpty();
    }

    @Test
    void anOutageAndASuspensionAreToldByTheirCauses() {
        database.capacity = 0;
        start("borrowTimeoutMillis=2s");
        burst(3, () -> order(1));
        time.sleep(MINUTE);
        database.capacity = 100;
        operations(pool).suspend();
        burst(3, () -> order(1));
        time.sleep(MINUTE);

        assertThat(history().incidents())
                .extracting(incident -> incident.worst().cause())
                .satisfiesExactly(
                        outage -> assertThat(outage)
                                .startsWith("Connects are failing")
                                .contains("too many connections"),
                        suspension -> assertThat(suspension).startsWith("Suspended"));
    }

    @Test
    void thoseWhoAreInterruptedAfterALongWaitAreCounted() {
        start("");
        borrowers(16, HOUR);
        Borrower impatient = borrower();
        time.sleep(2_000);

        impatient.thread.interrupt();
        time.unpark(impatient.thread);
        time.sleep(MINUTE);

        assertThat(history().incidents()).extracting(Incident::hit).containsExactly(1L);
    }

    @Test
    void whereBorrowersFailAtOnceTheLongerTroubleIsTheOneThatIsTold() {
        start("borrowTimeoutMillis=0 minBuckets=2");
        burst(17, () -> order(50));
        time.sleep(10_000);

        database.capacity = 0;
        configure("failFast=true");
        operations(pool).flush();
        lasting(10_000, every(100, () -> order(1)));
        pool.close();

        assertThat(history().incidents()).singleElement().satisfies(incident -> {
            assertThat(incident.worst().cause()).startsWith("Connects are failing");
            assertThat(incident.state()).isEqualTo(Incident.State.CUT_SHORT);
        });
    }

    @Test
    void aCloseCutsAnIncidentShort() {
        start("closeGraceMillis=0");
        burst(20, () -> order(HOUR));
        time.sleep(7_500);

        pool.close();

        assertThat(history().incidents())
                .extracting(Incident::state, Incident::end, Incident::stillWaiting)
                .containsExactly(tuple(Incident.State.CUT_SHORT, at(7_500), 4));
    }
}
