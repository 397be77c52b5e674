package io.bucketpool.jdbc.internal.credentials;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.bucketpool.jdbc.internal.dialect.Dialects;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which logins reach a database, by a clock that the test moves. */
class AccountTest {
    private final AtomicLong clock = new AtomicLong();
    private final List<Long> sentAt = new CopyOnWriteArrayList<>();
    private final Semaphore answers = new Semaphore(Integer.MAX_VALUE);
    private Account account = new Account(Dialects.ofUrl("jdbc:mariadb:"), clock::get);
    private volatile String accepted = "new";

    @Test
    void aRefusedPasswordIsSoonSentOnlyThreeTimesAnHourAndWorksAgainByItself() {
        for (int second = 0; second < 7_200; second++) {
            clock.set(SECONDS.toNanos(second));
            assertThat(logIn("old")).hasMessageContaining("Access denied");
        }
        assertThat(sentAt).containsExactly(0L, 15L, 75L, 315L, 1_275L, 2_475L, 3_675L, 4_875L, 6_075L);

        accepted = "old";
        clock.set(SECONDS.toNanos(7_275));
        assertThat(logIn("old")).isNull();
        assertThat(logIn("old")).isNull();
    }

    @Test
    void anotherPasswordOrAnOperatorIsNotKeptWaiting() {
        assertThat(logIn("old")).isNotNull();
        assertThat(logIn("old")).isInstanceOf(LoginNotTried.class);
        assertThat(logIn("new")).isNull();
        assertThat(logIn("old")).as("once more, after a login that worked").isNotInstanceOf(LoginNotTried.class);
        assertThat(logIn("old")).isInstanceOf(LoginNotTried.class);
        account.allowRetry();
        assertThat(logIn("old")).isNotInstanceOf(LoginNotTried.class);
        assertThat(logIn("old")).isInstanceOf(LoginNotTried.class);
    }

    @ParameterizedTest
    @CsvSource({"jdbc:mariadb:, 1", "jdbc:unknown:, 1", "jdbc:postgresql:, 9"})
    void loginsThatArriveTogetherCostOneRefusalWhereTheAccountCanLock(String url, int refusals) throws Exception {
        account = new Account(Dialects.ofUrl(url), clock::get);
        List<Thread> logins = queue("old");
        answers.release(logins.size());
        for (Thread login : logins) {
            login.join();
        }
        assertThat(sentAt).hasSize(refusals);
    }

    @ParameterizedTest
    @CsvSource({"5, 2", "150, 9"})
    void theQueueGoesTogetherAfterAnAcceptedLoginOnlyIfItWouldTakeLong(int loginMillis, int sent) {
        List<Thread> logins = queue("new");
        clock.set(MILLISECONDS.toNanos(loginMillis));
        answers.release();

        await().during(Duration.ofMillis(200)).until(() -> sentAt.size() == sent);
        answers.release(logins.size());
    }

    /** Nine logins, none of which has been answered. */
    private List<Thread> queue(String password) {
        answers.drainPermits();
        List<Thread> logins = new ArrayList<>(Stream.generate(() -> new Thread(() -> logIn(password)))
                .limit(9)
                .toList());
        logins.forEach(Thread::start);
        await().until(() ->
                logins.stream().allMatch(login -> login.getState().name().endsWith("WAITING")));
        return logins;
    }

    private Throwable logIn(String password) {
        return catchThrowable(() ->
                account.logIn(new Credentials("shop", password, null, false), Duration.ofSeconds(30), who -> {
                    sentAt.add(Duration.ofNanos(clock.get()).toSeconds());
                    answers.acquireUninterruptibly();
                    if (!accepted.equals(who.password())) {
                        throw new SQLException("Access denied", "28000");
                    }
                    return true;
                }));
    }
}
