package io.bucketpool.console.cli;

import static io.bucketpool.console.RunningPool.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.jr.ob.JSON;
import com.shop.Shop;
import io.bucketpool.console.RunningPool;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** An operator finds a slow caller, limits it and ends its work. */
class CallersTest extends ConsoleFixture {
    private static final String REPORTS = "com.shop.Shop.Reports";
    private static final String MONTHLY = REPORTS + ".monthly";
    private static final String INSERT = "com.shop.Shop.Orders.place > Shop.Orders.insert";

    @AutoClose
    RunningPool orders;

    private Shop shop;

    @BeforeEach
    void open() throws Exception {
        orders = start();
        shop = new Shop(orders.dataSource);
    }

    @Test
    void statusNamesTheBurdenAndItsCommandLimitsIt() throws Exception {
        placeOrdersUntilTheyAreKnown();
        shop.monthlyReports(12);
        awaitOutput(
                "status",
                "Full for slow callers, with ",
                "kept for quick callers. " + MONTHLY + " holds ",
                "console limit");
        patiently().until(() -> Shop.reportsBegun() >= (int) orders.get("InUse"));
        shop.placeOrder();

        String command = run("status")
                .out()
                .lines()
                .filter(line -> line.startsWith("    console "))
                .findAny()
                .orElseThrow();
        assertThat(command).isEqualTo("    console limit orders " + MONTHLY + " 2");
        run(command.replace("    console ", "").split(" "))
                .succeeds()
                .startsWith("Limited " + MONTHLY + " to 2. It holds ")
                .contains("and those may finish");

        run("cancel", "orders", "--caller", MONTHLY).succeeds();
        awaitOutput("status", "Held back by callerLimits", MONTHLY + " is limited to 2: it holds 2, with ");
        run("status").succeeds().doesNotContain("console limit");
        run("limit", "orders", MONTHLY, "0").succeeds().startsWith("Removed the limit on " + MONTHLY);
        patiently().until(() -> (int) orders.get("InUse") > 2);
    }

    @Test
    void callersShowsWhoHoldsWaitsAndIsRefusedInEightyColumns() throws Exception {
        placeOrdersUntilTheyAreKnown();
        run("set", "orders", "callerLimits=" + REPORTS + ":3", "maxWaiters=2").succeeds();
        shop.monthlyReports(3);
        awaitRunning(3);
        shop.monthlyReports(3);

        patiently()
                .untilAsserted(() -> run("callers")
                        .succeeds()
                        .startsWith("orders: 3 of 8 in use, 2 waiting")
                        .containsPattern("CALLER\\R +3 +2 +slow +- +[\\d.]+ m?s +" + MONTHLY + "\\R +under " + REPORTS
                                + ":3, 1 refusal\\R")
                        .containsPattern("0 +0 +quick .*" + INSERT + "\\R +limit takes it as \\S+insert"));
        assertThat(run("callers").out().lines().filter(line -> !line.contains(" > ")))
                .allSatisfy(line -> assertThat(line).hasSizeLessThanOrEqualTo(80));
        run("holders").reads().containsPattern("Running this: SELECT X.* Borrowed by " + MONTHLY + " .* request");
        run("status").reads().contains("0 timeouts, 1 refusal;");
        assertThat(orders.get("Refusals")).isEqualTo(1L);
        assertThat(((String[]) orders.get("Callers"))[0])
                .startsWith(MONTHLY + ": slow, holds 3 for up to ")
                .endsWith(", 2 waiting, 1 refused, 0 timed out, under " + REPORTS + ":3");
        assertThat((String[]) orders.get("CallerLimitUse")).containsExactly(REPORTS + ": holds 3 of 3, 2 waiting");

        Map<String, Object> pool =
                first(JSON.std.mapFrom(run("callers", "--json").out()), "pools");
        assertThat(pool).containsOnlyKeys("name", "burden", "reserve", "untraced", "limits", "callers");
        assertThat(first(pool, "callers"))
                .containsAllEntriesOf(Map.of("name", MONTHLY, "pace", "SLOW", "holding", 3, "refusals", 1));
        assertThat(first(pool, "limits"))
                .isEqualTo(Map.of("code", REPORTS, "most", 3, "holding", 3, "waiting", 2, "matched", true));
    }

    @Test
    void aMistypedLimitIsRefusedWithTheReason() throws Exception {
        placeOrdersUntilTheyAreKnown();

        run("limit", "orders", "com.shop.*Report", "4").failsWith(1).contains("one package, class or method");
        run("limit", "orders", "a.B:1;a.C", "4").failsWith(1).contains("one package, class or method");
        run("limit", "orders", INSERT, "4").failsWith(1).contains("one method, such as com.shop.Shop.Orders.insert");
        run("limit", "orders", MONTHLY, "-1").failsWith(1).contains("a limit is from 1 to");
        run("limit", "orders", MONTHLY, "four").failsWith(2).contains("four");
        run("limit", "orders", MONTHLY, "0").failsWith(1).contains("There is no limit on", "callerLimits is none");
        assertThat(orders.get("CallerLimits")).isEqualTo("none");
    }

    @Test
    void aLimitThatHasMatchedNothingSaysSoUntilItDoes() {
        run("limit", "orders", MONTHLY, "2").succeeds().contains("No borrow has matched it so far");
        run("set", "orders", "callerLimits=" + MONTHLY + ":2;com.shpo:1")
                .succeeds()
                .contains("No borrow has matched com.shpo so far");

        shop.monthlyReports(1);

        for (String command : List.of("callers", "status")) {
            awaitOutput(
                    command,
                    MONTHLY + " is limited to 2: it holds 1",
                    "com.shpo is limited to 1, but has matched no borrow so far");
        }
    }

    @Test
    void limitsAreSavedAndOutlastARestart() throws Exception {
        run("limit", "orders", "com.shop.Shop$Reports", "4").succeeds();
        run("limit", "orders", "com.shop.größe", "2", "--save").succeeds().contains("Saved callerLimits=");
        run("limit", "orders", "com.shop.later", "1").succeeds();
        run("status").reads().containsPattern("callerLimits .* only live").contains("com.shop.later:1");

        orders.close();
        orders = start();

        assertThat(orders.get("CallerLimits")).isEqualTo(REPORTS + ":4;com.shop.größe:2");
        run("status").succeeds().containsPattern("callerLimits .* saved");
    }

    @Test
    void cancelAndAbortTakeOneCallerOrAllUnderAClass() throws Exception {
        List<Future<?>> monthly = shop.monthlyReports(2);
        Future<?> yearly = shop.yearlyReport();
        shop.leak();
        awaitRunning(3);

        run("cancel", "orders", "--caller", MONTHLY).succeeds().hasLineCount(2);
        monthly.forEach(CallersTest::fails);
        assertThat(yearly).isNotDone();
        run("cancel", "orders", "--caller", MONTHLY).failsWith(1).contains("No borrow matches");
        run("cancel", "orders", "--caller", "com.shop.Shop.Orders").failsWith(1).contains("none is running");

        run("abort", "orders", "--caller", "com.shop.Shop$Reports").succeeds().hasLineCount(1);
        fails(yearly);
        run("abort", "orders", "--caller", "com.shop").succeeds().hasLineCount(1);
        assertThat(orders.get("InUse")).isEqualTo(0);
    }

    @Test
    void aWaiterThatTakesAFreedConnectionIsNotHit() throws Exception {
        run("limit", "orders", MONTHLY, "3").succeeds();
        List<Future<?>> holders = shop.monthlyReports(3);
        awaitRunning(3);
        List<Future<?>> waiters = shop.monthlyReports(3);
        patiently().until(() -> (int) orders.get("Waiting") == 3);

        run("cancel", "orders", "--caller", MONTHLY).succeeds().hasLineCount(3);

        holders.forEach(CallersTest::fails);
        awaitRunning(3);
        assertThat(waiters).noneMatch(Future::isDone);
    }

    @Test
    void sqlChoosesOneStatementAndNeverSeveral() throws Exception {
        List<Future<?>> monthly = shop.monthlyReports(2);
        Future<?> yearly = shop.yearlyReport();
        shop.leak();
        awaitRunning(3);

        run("abort", "orders", "--sql", "select").failsWith(1).contains("Nothing was done, since 3 statements");
        run("abort", "orders", "--sql", "DELETE").failsWith(1).contains("No borrow matches");
        run("abort", "orders", "--sql", "YEARLY", "--caller", MONTHLY)
                .failsWith(1)
                .contains("No borrow matches");
        assertThat(orders.get("InUse")).isEqualTo(4);

        run("cancel", "orders", "--sql", "SELECT X, PAUSE(MOD(X, ?) + ?) FROM SYSTEM_RANGE(?, ?)")
                .succeeds()
                .hasLineCount(2);
        monthly.forEach(CallersTest::fails);
        run("abort", "orders", "--sql", "as  forgotten").succeeds().hasLineCount(1);
        assertThat(yearly).isNotDone();
        assertThat(orders.get("InUse")).isEqualTo(1);
    }

    @Test
    void aGroupMustBeNamedPlainly() {
        run("abort", "orders").failsWith(2).contains("Give either");
        run("abort", "orders", "1", "--caller", MONTHLY).failsWith(2).contains("Give either");
        run("abort", "orders", "--sql", " ").failsWith(2).contains("must not be empty");
        run("abort", "orders", "--caller", "a.B.c > D.e").failsWith(1).contains("neither the present name of a caller");
    }

    @Test
    void severalServersAreEachAsked() throws Exception {
        shop.monthlyReports(1);
        awaitRunning(1);
        try (Endpoint same = new Endpoint(folder)) {
            String other = "--url=" + same.url();

            run(other, "limit", "orders", MONTHLY, "2").succeeds().contains(same.url() + ": Limited");
            run(other, "callers").succeeds().containsSubsequence("== ", MONTHLY, "== ", MONTHLY);
            Outcome abort = run(other, "abort", "orders", "--caller", MONTHLY);

            abort.failsWith(1).contains("1 of 2 servers");
            assertThat(abort.out()).contains(": Aborted connection", ": FAILED. No borrow matches");
        }
    }

    private RunningPool start() {
        return new RunningPool("orders", "borrowTimeoutMillis=10m", "tuningFile=" + folder.resolve("tuning"));
    }

    /** A pool with room to spare looks at only some borrows. */
    private void placeOrdersUntilTheyAreKnown() {
        patiently().untilAsserted(() -> {
            shop.placeOrder();
            run("callers").succeeds().containsPattern("quick .*" + INSERT);
        });
    }

    private void awaitOutput(String command, String... fragments) {
        patiently()
                .untilAsserted(() -> (command.equals("status")
                                ? run(command).reads()
                                : run(command).succeeds())
                        .contains(fragments));
    }

    private void awaitRunning(int count) {
        patiently().until(() -> Shop.reportsBegun() == count);
    }

    private static void fails(Future<?> request) {
        assertThatThrownBy(request::get).hasCauseInstanceOf(SQLException.class);
    }

    @SuppressWarnings("unchecked")
    private static Map<String, Object> first(Map<String, Object> json, String list) {
        return ((List<Map<String, Object>>) json.get(list)).get(0);
    }
}
