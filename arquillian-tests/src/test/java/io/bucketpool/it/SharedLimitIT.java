package io.bucketpool.it;

import static io.bucketpool.it.app.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.it.stage.Application;
import io.bucketpool.it.stage.Site;
import io.bucketpool.it.stage.Stage;
import io.bucketpool.servers.Brand;
import io.bucketpool.servers.Server;
import io.bucketpool.testing.SessionJudge;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import javax.management.ObjectName;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Two servers that share one limit on one PostgreSQL. */
@Tag("deep")
class SharedLimitIT extends Outside {
    private static final int LIMIT = 40;
    private static final int FLOOR = 8;

    /** Each holds one connection while it asks for a second, so they must be fewer than the smallest share. */
    private static final int CLIENTS = 24;

    private static final int PAYARAS_STOCK_THREADS = 5;

    @Test
    void theBucketsFollowTheLoadFromOneServerToTheOtherWithNoFailedRequest() throws Exception {
        try (Site site = new Site("fleet");
                SessionJudge judge = new SessionJudge(stage.postgres(), "fleet")) {
            Server second = site.server;
            second.start();
            allowRequests(server, CLIENTS + 8);
            allowRequests(second, CLIENTS + 8);
            server.install(List.of(poolFile("first"))).requireSuccess();
            // The application needs the other two to deploy.
            second.install(List.of(
                            poolFile("second"), stage.poolFile("orders", Map.of()), stage.poolFile("east", Map.of())))
                    .requireSuccess();
            deployApplication();
            second.deploy(Stage.export(Application.plain(), second.folder));

            awaitShares(FLOOR, FLOOR);
            judge.settleAt(2 * FLOOR + 2);
            Crowd onFirst = crowd(server);
            try (onFirst) {
                awaitShares(LIMIT - FLOOR, FLOOR);
                assertThat(status(server))
                        .contains("Held back by sharedLimit", "this member has 32", "of 2 has 40 of 40");
                assertThat(metricsPage()).containsPattern("bucketpool_shared_holds_back\\{.*\"fleet\".*} 1");
            }
            Crowd onSecond = crowd(second);
            try (onSecond) {
                awaitShares(FLOOR, LIMIT - FLOOR);
                assertThat(status(second)).contains("this member has 32", "the fleet is named fleet");
                assertThat(mbeans().getAttribute(new ObjectName("io.bucketpool:type=Pool,name=fleet"), "ActiveBuckets"))
                        .isEqualTo(1);

                pool("fleet").set("SharedLimit", 36);
                awaitShares(FLOOR, 36 - FLOOR);
                assertThat(status(second)).contains("this member has 40 and another has 36");
            }

            assertThat(List.of(onFirst, onSecond)).allMatch(crowd -> crowd.served.get() > 0 && crowd.failed.get() == 0);
            judge.assertMostLent().isEqualTo(LIMIT);
            judge.assertMostInAll().isEqualTo(LIMIT + 2);
        } finally {
            server.remove("fleet").requireSuccess();
            allowRequests(server, PAYARAS_STOCK_THREADS);
        }
    }

    /** A stock Payara serves too few at once to fill the limit. */
    private static void allowRequests(Server target, int atOnce) {
        if (target.brand == Brand.PAYARA) {
            target.administer("set server.thread-pools.thread-pool.http-thread-pool.max-thread-pool-size=" + atOnce)
                    .requireSuccess();
        }
    }

    private Path poolFile(String member) {
        return stage.poolFile(
                "fleet",
                Map.of(
                        "sharedLimit",
                        "" + LIMIT,
                        "maxPoolSize",
                        "64",
                        "connectSql",
                        "SET application_name = lent_" + member));
    }

    private static Crowd crowd(Server target) {
        return new Crowd(target, List.of("churn"), Collections.nCopies(CLIENTS, "sleep/fleet/400"), 0);
    }

    /** By the database's own count. */
    private void awaitShares(int first, int second) {
        eventually()
                .untilAsserted(() -> assertThat(List.of(sessionsOf("first"), sessionsOf("second")))
                        .containsExactly((long) first, (long) second));
    }

    private long sessionsOf(String member) throws SQLException {
        return number(
                "postgres", "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'lent_" + member + "'");
    }

    /** With its wrapped lines joined. */
    private String status(Server target) {
        return stage.console(Map.of(), List.of("--url", target.jmxUrl(), "status", "fleet"))
                .requireSuccess()
                .output()
                .replaceAll("\\R +", " ");
    }
}
