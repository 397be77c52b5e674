package io.bucketpool.console.cli;

import static io.bucketpool.console.RunningPool.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.InstanceOfAssertFactories.LIST;
import static org.assertj.core.api.InstanceOfAssertFactories.MAP;

import com.fasterxml.jackson.jr.ob.JSON;
import io.bucketpool.console.RunningPool;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Each command, over RMI, on real pools. */
class CommandsTest extends ConsoleFixture {
    @AutoClose
    final RunningPool orders = new RunningPool("orders");

    @Test
    void statusSaysWhyAPoolIsFullAndDrawsItsBuckets() throws Exception {
        orders.configure("bucketCount=1 reclaimDelayMillis=0");
        orders.borrow(2);

        assertThat(run("status").succeeds().actual().replaceAll("\\R +", " "))
                .startsWith("orders: Full: maxPoolSize allows 2. " + getClass().getName())
                .contains(" > RunningPool.borrow holds 2. 2 held long. The oldest borrow is ")
                .doesNotContain("console limit")
                .contains(", held by " + Thread.currentThread().getName() + " for ")
                .contains("2 in use, 0 idle, 2 open, maximum 2, 0 waiting")
                .containsPattern("0 +0 +LL +yes +Kept: minBuckets is 1");
    }

    @Test
    void aNodeIsListedDrainedUntilItIsEmptyAndResumed() throws Exception {
        try (RunningPool cluster = RunningPool.ofTwoNodes()) {
            List<Connection> held = cluster.borrow(4);
            run("nodes")
                    .succeeds()
                    .contains("cluster: 2 of 2 nodes serving", "orders: one database server")
                    .containsPattern("east:1 +serving +- +1 +2 +2 +2");

            run("drain", "cluster", "--node", "east:1", "--wait", "200ms")
                    .failsWith(1)
                    .contains("still draining, with 2 connections in use");
            run("status", "cluster")
                    .reads()
                    .contains("Node east:1 is draining.")
                    .containsPattern("- +\\d on east:1 +##");
            for (Connection connection : held) {
                connection.close();
            }
            run("drain", "cluster", "--node", "east:1").succeeds().contains("It is now empty.");
            run("drain", "cluster", "--node", "west:1", "--wait=0").succeeds().contains("none can serve now");
            run("status", "cluster", "--json").succeeds().contains("NO_NODE", "DRAINED");

            run("resume", "cluster", "--node", "east:1").succeeds();
            cluster.dataSource.getConnection().close();
            run("resume", "cluster", "--node", "east")
                    .failsWith(5)
                    .contains("has no node east. It has east:1, west:1.");
        }
    }

    @Test
    void aSharedLimitIsRefusedOnADatabaseWithoutSessionLocks() {
        run("set", "orders", "sharedLimit=40")
                .failsWith(1)
                .contains("sharedLimit=40 is refused", "PostgreSQL, MariaDB or MySQL");
    }

    @Test
    void statusShowsWhichSettingsDifferFromTheConfiguredOnes() {
        run("status", "orders").succeeds().contains("The settings are as configured.");
        run("set", "orders", "keepaliveMillis=5000").succeeds();

        run("status", "orders")
                .succeeds()
                .containsPattern("keepaliveMillis +5000 +120000")
                .doesNotContain("bucketSize");
    }

    @Test
    void statusTellsWhatIsConfiguredSavedOrOnlyLive() throws Exception {
        String file = "tuningFile=" + folder.resolve("kept.properties");
        try (var kept = new RunningPool("kept", file)) {
            run("set", "kept", "keepaliveMillis=5", "s", "autoPromote=false", "--save")
                    .succeeds()
                    .contains("Saved");
            run("set", "kept", "autoPromote=true", "leakThresholdMillis=1h").succeeds();
            run("status", "kept")
                    .succeeds()
                    .containsPattern("keepaliveMillis +5000 +120000 +5000 +saved")
                    .containsPattern("autoPromote +true +true +false +only live")
                    .containsPattern("leakThresholdMillis +3600000 +0 +- +only live");
            assertThat(JSON.std.mapFrom(run("status", "kept", "--json").out()).get("pools"))
                    .asInstanceOf(LIST)
                    .singleElement(MAP)
                    .containsEntry("savedSettings", Map.of("keepaliveMillis", 5000, "autoPromote", false))
                    .containsEntry("unsavedSettings", List.of("autoPromote", "leakThresholdMillis"));
            run("save", "kept").succeeds();
        }
        try (var restarted = new RunningPool("kept", file)) {
            assertThat(restarted.get("LeakThresholdMillis")).isEqualTo(3_600_000L);
            run("forget", "kept").succeeds();
            assertThat((String[]) restarted.get("SavedSettings")).isEmpty();
        }
    }

    @Test
    void aChangeThatCannotBeSavedSaysThatItIsOnlyLive() throws Exception {
        run("set", "orders", "keepaliveMillis=5s", "--save")
                .failsWith(1)
                .contains("Applied", "only live", "tuningFile");
        assertThat(orders.get("KeepaliveMillis")).isEqualTo(5_000L);
    }

    @Test
    void severalServersEachHaveTheirOutcomeThoughOneIsDown() throws Exception {
        String down;
        try (Endpoint stopped = new Endpoint(folder)) {
            down = stopped.url();
        }
        try (Endpoint second = new Endpoint(folder)) {
            Outcome set = run("--url", down, "set", "orders", "keepaliveMillis=5s", "--url", second.url());
            set.failsWith(3).contains("1 of 3 servers");
            assertThat(set.out())
                    .hasLineCount(3)
                    .contains(endpoint.url() + ": Applied", down + ": FAILED", second.url() + ": Applied");

            run("status", "--url", second.url(), "--timeout=30s")
                    .succeeds()
                    .contains("== " + endpoint.url(), "== " + second.url());
            assertThat(JSON.std
                            .mapFrom(run("status", "--json", "--url", down).out())
                            .get("servers"))
                    .asInstanceOf(LIST)
                    .map(server -> ((Map<?, ?>) server).containsKey("error"))
                    .containsExactlyInAnyOrder(false, true);
            run("abort", "orders", "1", "--url", second.url()).failsWith(2).contains("one server at a time");
            run("set", "orders", "keepaliveMillis=6s", "--url", "mistyped").failsWith(2);
            assertThat(orders.get("KeepaliveMillis")).isEqualTo(5_000L);
        }
    }

    @Test
    void aPoolIsFullBelowItsMaximumWhileAReclaimedBucketTakesUpTheLimit() throws Exception {
        orders.configure("connectionLimit=4");
        orders.borrow(4);
        run("reclaim", "orders", "1").succeeds();

        run("status").succeeds().startsWith("orders: Full: connectionLimit 4 is reached.");
        run("status", "--json").succeeds().contains("\"lendable\" : 2", "\"effectiveMaxPoolSize\" : 4");
    }

    @Test
    void statusNamesTheOtherThingsThatStopLending() throws Exception {
        orders.configure("connectionLimit=2");
        orders.borrow(2);
        run("status").succeeds().startsWith("orders: Full: connectionLimit 2 is reached.");

        run("suspend", "orders").succeeds();
        run("status").reads().startsWith("orders: Suspended until an operator resumes it. 2 connections still open.");

        try (var down = new RunningPool("down", "url=jdbc:h2:mem:absent;IFEXISTS=TRUE")) {
            run("status", "down")
                    .reads()
                    .startsWith("down: Connects are failing: ")
                    .contains("not found");
            run("test-connection", "down").failsWith(1).startsWith("Failed after ");
        }
    }

    @Test
    void jsonHoldsTheSettingsTheCountersAndEverySlot() throws Exception {
        try (var odd = new RunningPool(ODD)) {
            odd.borrow(1);
            odd.configure("autoPromote=false");

            Object pools = JSON.std.mapFrom(run("status", ODD, "--json").out()).get("pools");

            var pool = assertThat(pools).asInstanceOf(LIST).singleElement(MAP);
            pool.containsEntry("name", ODD)
                    .containsEntry("condition", "LENDING")
                    .containsEntry("changedSettings", List.of("autoPromote"));
            pool.extractingByKey("settings", MAP).containsEntry("autoPromote", false);
            pool.extractingByKey("configuredSettings", MAP).containsEntry("autoPromote", true);
            pool.extractingByKey("statistics", MAP).containsEntry("borrows", 1).containsKey("closedExpired");
            pool.extractingByKey("snapshot", MAP)
                    .containsEntry("inUse", 1)
                    .extractingByKey("buckets", LIST)
                    .singleElement(MAP)
                    .extractingByKey("slots", LIST)
                    .extracting("state")
                    .containsExactlyInAnyOrder("IN_USE", "IDLE");
        }
    }

    @Test
    void setAppliesAllOrNothing() throws Exception {
        run("set", "orders", "maxPoolSize=97", "bucketSize=1").failsWith(1).startsWith("bucketSize=1 is refused");
        run("set", "orders", "maxPoolSize=97", "password=MARKER").failsWith(1).contains("not a live setting");
        run("set", "orders", "maxPoolSize=97", "bucketSize=30", "--dry-run")
                .succeeds()
                .contains("would be 120");
        assertThat(orders.get("MaxPoolSize")).isEqualTo(8);

        run("set", "orders", "maxPoolSize", "=", "97,", "bucketSize=30").succeeds();

        assertThat(orders.get("EffectiveMaxPoolSize")).isEqualTo(120);
    }

    @Test
    void aLeakIsFoundWithHoldersAndEndedWithAbort() throws Exception {
        orders.configure("leakThresholdMillis=3600000");
        Connection leaked = orders.borrow(1).get(0);

        List<String> lines = run("holders", "orders", "--stacks").out().lines().toList();

        int row = lines.stream()
                        .map(line -> line.startsWith("  CONNECTION"))
                        .toList()
                        .indexOf(true)
                + 1;
        assertThat(String.join(" ", lines.subList(0, row - 1)).replaceAll(" +", " "))
                .endsWith(" > RunningPool.borrow");
        assertThat(lines.get(row)).endsWith(" " + Thread.currentThread().getName());
        assertThat(lines.get(row + 1)).contains("RunningPool.borrow");
        String id = lines.get(row).strip().split(" ")[0];
        run("abort", "orders", id).succeeds();
        assertThatThrownBy(leaked::createStatement).isInstanceOf(SQLException.class);
        run("events", "orders").succeeds().containsOnlyOnce("Aborted connection " + id);
        run("abort", "orders", "999").failsWith(1).contains("has no connection 999");
    }

    @Test
    void holdersShowsAStackOnlyOnce() throws Exception {
        orders.configure("leakThresholdMillis=1h");
        orders.borrow(2);

        run("holders", "orders", "--stacks")
                .succeeds()
                .containsOnlyOnce("RunningPool.borrow(")
                .containsOnlyOnce("The same stack as ");
    }

    @Test
    void aThreadsNameCannotSteerTheTerminal() throws Exception {
        Thread borrower = new Thread(
                () -> assertThat(List.of(orders)).allSatisfy(pool -> pool.borrow(1)),
                "red\u001b[31m\nline\u202E" + "x".repeat(1 << 20));
        borrower.start();
        borrower.join();

        run("holders")
                .succeeds()
                .contains("red\\u001B[31m")
                .doesNotContainPattern("(?m)^line")
                .doesNotContain("\u001b", "\u202E", "x".repeat(300));
    }

    @Test
    void thePoolsOperationsReachIt() throws Exception {
        List<Connection> held = orders.borrow(4);
        held.get(0).close();
        held.get(2).close();

        run("sweep", "orders").succeeds().startsWith("Sweep: ");
        run("defragment", "orders").succeeds().startsWith("Defragment: ");
        assertThat(orders.get("ActiveBuckets")).isEqualTo(1);
        run("test-connection", "orders").succeeds().startsWith("Connected in ");
        run("flush", "orders").succeeds();
        held.get(1).close();
        patiently().until(() -> orders.get("ClosedFlushed").equals(1L));
        run("drain", "orders").succeeds();
        assertThat(orders.get("ActiveBuckets")).isEqualTo(0);
        run("resume", "orders").succeeds();
        assertThat(orders.get("Suspended")).isEqualTo(false);
    }

    @Test
    void aBucketsOperationsReachItWhateverThePoolsName() throws Exception {
        try (var odd = new RunningPool(ODD)) {
            List<Connection> held = odd.borrow(3);
            held.get(0).close();
            held.get(1).close();
            run("pin", ODD, "1").succeeds();

            run("defragment", ODD, "1").failsWith(1).contains("pinned");
            run("unpin", ODD, "1").succeeds();
            run("promote", ODD, "1").succeeds();
            assertThat(odd.get("Promotions")).isEqualTo(1L);
            run("reclaim", ODD, "1").succeeds();
            assertThat(odd.get("ReclaimedBuckets")).isEqualTo(1);
            run("defragment", ODD, "1").succeeds();
            assertThat(odd.get("Moves")).isEqualTo(1L);
            run("reclaim", ODD, "77").failsWith(5).contains("has no bucket 77");
        }
    }

    @Test
    void credentialsAreRotatedFromAFileOrNotAtAll() throws Exception {
        try (Connection connection = orders.dataSource.getConnection()) {
            connection.createStatement().execute("CREATE USER next PASSWORD 'new-MARKER' ADMIN");
        }
        run("status").succeeds().doesNotContain("credentials");
        Path wrong = Files.writeString(folder.resolve("wrong"), "bad-MARKER");
        Path right = Files.writeString(folder.resolve("right"), "new-MARKER\n");

        run("rotate-credentials", "orders", "next", "--new-password-file=" + wrong)
                .failsWith(1);
        run("rotate-credentials", "orders", "next", "--new-password-file=" + right)
                .succeeds();

        try (Connection connection = orders.dataSource.getConnection()) {
            assertThat(connection.getMetaData().getUserName()).isEqualTo("NEXT");
        }
        run("events", "orders").succeeds().containsOnlyOnce("the credentials were rotated");
        run("status").succeeds().contains("The credentials are only live");
        run("status", "--json").succeeds().containsIgnoringWhitespaces("\"liveCredentials\":true");
    }

    @Test
    void watchPrintsALineForEachReading() {
        run("watch", "--interval=0.1", "--count=3")
                .succeeds()
                .hasLineCount(4)
                .containsPattern(":\\d\\d +0 +2 +2 +8 +0 +1 +0 +0  orders");
    }

    @Test
    void watchPrintsEachNewEventOnceAndEndsWhenItsPoolDoes() throws Exception {
        var out = new StringWriter();
        var watch = CompletableFuture.supplyAsync(
                () -> Main.run(
                        ENVIRONMENT,
                        new PrintWriter(out),
                        new PrintWriter(new StringWriter()),
                        arguments(endpoint.url(), "watch", "orders", "--interval=0.1")),
                work -> new Thread(work).start());
        patiently().until(() -> out.toString().contains("orders"));

        orders.configure("keepaliveMillis=0");
        patiently().until(() -> out.toString().matches("(?s).*keepaliveMillis(.*orders){3}.*"));
        orders.close();

        assertThat(watch.get()).isEqualTo(5);
        assertThat(out.toString()).containsOnlyOnce("keepaliveMillis changed").doesNotContain("Bucket 0 added");
    }

    @Test
    void anUnknownPoolOrNoneIsSaidPlainly() {
        run("status", "order").failsWith(5).contains("no pool named order. This server has orders.");
        orders.close();

        run("status").succeeds().isEqualToIgnoringNewLines("This server has no pools.");
        run("status", "--json").succeeds().isEqualToIgnoringWhitespace("{\"pools\":[]}");
    }
}
