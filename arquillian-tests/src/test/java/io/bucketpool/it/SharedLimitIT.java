package io.bucketpool.it;

import static io.bucketpool.it.app.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.bucketpool.it.stage.Application;
import io.bucketpool.it.stage.Site;
import io.bucketpool.it.stage.Stage;
import io.bucketpool.servers.Brand;
import io.bucketpool.servers.Server;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Two servers that share one limit on one PostgreSQL. */
@EnabledIfSystemProperty(named = "bucketpool.full", matches = "true")
class SharedLimitIT extends Outside {
    private static final int LIMIT = 40;

    private int mostSessions;

    @Test
    void theBucketsFollowTheLoadFromOneServerToTheOtherWithNoFailedRequest() throws Exception {
        assumeTrue(server.brand == Brand.WILDFLY, "A stock Payara has too few request threads to fill the limit");
        try (Site site = new Site("fleet")) {
            Server second = site.server;
            second.start();
            server.install(List.of(poolFile("first"))).requireSuccess();
            // The application needs the other two to deploy.
            second.install(List.of(
                            poolFile("second"), stage.poolFile("orders", Map.of()), stage.poolFile("east", Map.of())))
                    .requireSuccess();
            deployApplication();
            second.deploy(Stage.export(Application.plain(), second.folder));

            Crowd onFirst = crowd(server);
            try (onFirst) {
                awaitShares(LIMIT, 0);
                assertThat(status(server))
                        .contains("Held back by sharedLimit", "this member has 40, and the fleet of 1 has 40 of 40");
                assertThat(metricsPage()).containsPattern("bucketpool_shared_holds_back\\{.*\"fleet\".*} 1");
            }
            Crowd onSecond = crowd(second);
            try (onSecond) {
                awaitShares(0, LIMIT);
                assertThat(status(second)).contains("this member has 40");
                assertThat(mbeans().getAttribute(new ObjectName("io.bucketpool:type=Pool,name=fleet"), "ActiveBuckets"))
                        .isEqualTo(1);

                pool("fleet").set("SharedLimit", 36);
                awaitShares(0, 36);
                assertThat(status(second)).contains("this member has 40 and another has 36");
            }

            assertThat(List.of(onFirst, onSecond)).allMatch(crowd -> crowd.served.get() > 0 && crowd.failed.get() == 0);
            assertThat(mostSessions).isEqualTo(LIMIT + 2);
        } finally {
            server.remove("fleet").requireSuccess();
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
                        "SET application_name = " + member));
    }

    private static Crowd crowd(Server target) {
        return new Crowd(target, List.of("churn"), Collections.nCopies(28, "sleep/fleet/400"), 0);
    }

    /** By the database's own count. */
    private void awaitShares(int first, int second) {
        eventually().untilAsserted(() -> {
            mostSessions = Math.max(mostSessions, stage.postgres().sessions("fleet"));
            assertThat(List.of(sessionsOf("first"), sessionsOf("second"))).containsExactly((long) first, (long) second);
        });
    }

    private long sessionsOf(String member) throws SQLException {
        return number("postgres", "SELECT count(*) FROM pg_stat_activity WHERE application_name = '" + member + "'");
    }

    private String status(Server target) {
        return stage.console(Map.of(), List.of("--url", target.jmxUrl(), "status", "fleet"))
                .requireSuccess()
                .output();
    }
}
