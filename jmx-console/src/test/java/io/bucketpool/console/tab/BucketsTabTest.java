package io.bucketpool.console.tab;

import static io.bucketpool.console.RunningPool.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.shop.Shop;
import io.bucketpool.Setting;
import io.bucketpool.console.RunningCluster;
import io.bucketpool.console.RunningPool;
import io.bucketpool.console.words.Holding;
import java.awt.Component;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Future;
import javax.swing.JButton;
import javax.swing.JComboBox;
import javax.swing.JComponent;
import javax.swing.JList;
import javax.swing.JPanel;
import javax.swing.plaf.basic.BasicHTML;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BucketsTabTest extends TabFixture {
    @Test
    void aRefreshIsTwoCallsHoweverManyBucketsAndEveryTenthReadsTheHistory() throws Exception {
        orders.configure("bucketCount=200 minBuckets=200");
        tab.awaitText("figures", "400 open");

        tab.calls.clear();
        patiently().until(() -> Collections.frequency(List.copyOf(tab.calls), "getAttribute") >= 9);

        // A history is three attributes.
        List<String> calls = List.copyOf(tab.calls);
        int refreshes = Collections.frequency(calls, "queryNames");
        assertThat(calls).containsOnly("queryNames", "getAttributes", "getAttribute");
        assertThat(Collections.frequency(calls, "getAttributes")).isBetween(refreshes - 1, refreshes + 1);
        assertThat(Collections.frequency(calls, "getAttribute")).isLessThanOrEqualTo(3 * (refreshes / 10 + 2));
    }

    @Test
    void aGroupsCallerIsLimitedAndItsStatementsAreCancelledWhereItIsShown() throws Exception {
        assertThat(tab.showsTrouble()).isFalse();
        orders.configure("isolateCallers=false");
        Shop shop = new Shop(orders.dataSource);
        List<Future<?>> reports = shop.monthlyReports(7);
        Future<?> other = shop.yearlyReport();
        tab.awaitText("groups", "7 of 8 are running", "SELECT X, PAUSE", "Borrowed by com.shop.Shop.Reports.monthly");
        assertThat(tab.showsTrouble()).isTrue();

        tab.limit = "a few";
        tab.press("Limit caller…");
        tab.awaitText("outcome", "'a few' is not a number");
        tab.limit = "";
        tab.press("Limit caller…");
        tab.awaitText("sql", "com.shop.Shop.Reports.monthly is limited to 2");

        patiently().until(() -> Shop.reportsBegun() == 8);
        tab.press("Cancel 7…");

        tab.awaitText("outcome", "Cancelled 7 statements.");
        assertThat(tab.questions).singleElement().asString().contains("SELECT X, PAUSE");
        reports.forEach(report -> assertThatThrownBy(report::get).hasCauseInstanceOf(SQLException.class));
        assertThat(other).isNotDone();
    }

    @Test
    void aGroupIsAbortedAllAtOnceAndSparesThoseWhoBorrowedOrMovedOnWhileTheQuestionWasUp() throws Exception {
        List<Connection> held = orders.borrow(4);
        tab.awaitText("groups", "4 of 4 are idle");
        assertThat(tab.isEnabled("Cancel 4…")).isFalse();
        tab.answer = () -> {
            held.get(1).createStatement().execute("SELECT 1");
            held.get(0).close();
            orders.borrow(1);
            return true;
        };

        CyclicBarrier both = new CyclicBarrier(2);
        tab.wire = method -> {
            if (method.equals("invoke")) {
                both.await();
            }
        };

        tab.press("Abort 4…");

        tab.awaitText("outcome", "Aborted 2 connections. 2 had finished already.");
        assertThat(orders.get("InUse")).isEqualTo(2);
    }

    @Test
    void aHistoryThatCannotBeKeptOrReadIsSaidAndTheReadingsGoOn(@TempDir Path folder) throws Exception {
        Path foreign = Files.createDirectory(folder.resolve("foreign"));
        try (var other = new RunningPool("other", "historyFile=" + foreign)) {
            tab.choose("other");
            tab.awaitText("history problem", foreign.toString());

            tab.wire = method -> {
                if (method.equals("getAttribute")) {
                    throw new IOException("Too large");
                }
            };

            tab.awaitText("history problem", "The history cannot be read: Too large");
            other.borrow(1);
            tab.awaitText("figures", "1 in use");
        }
    }

    @Test
    void aRowThatWrapsAsksForTheHeightOfAllItsButtons() {
        JButton last = Widgets.button("Credentials…", () -> {});
        JPanel row = Widgets.row(Widgets.button("Defragment", () -> {}), last);

        int height = OpenTab.onSwing(() -> {
            row.setSize(row.getPreferredSize().width - 20, row.getPreferredSize().height);
            row.doLayout();
            return row.getPreferredSize().height;
        });

        assertThat(last.getY()).isGreaterThan(last.getHeight());
        assertThat(height).isGreaterThan(last.getY() + last.getHeight());
    }

    @Test
    void aNodeIsSelectedDrainedAndResumed() {
        try (RunningPool cluster = RunningPool.ofTwoNodes()) {
            tab.choose("cluster");
            tab.awaitText("details", "a node by its name");
            tab.select("west:1");

            tab.press("Drain node…");
            tab.awaitText("details", "Node west:1: drained");
            tab.awaitText("headline", "Lending. Node west:1 is drained.");

            tab.press("Resume node");
            tab.awaitText("details", "Node west:1: serving");
        }
    }

    @Test
    void anOldPrimaryIsAcceptedOnlyOnceTheOperatorHasHeardWhatIsAtStake() throws Exception {
        try (RunningCluster cluster = new RunningCluster(2)) {
            String old = cluster.nodes.name(0);
            cluster.split();
            tab.choose("cluster");
            tab.awaitText("headline", "Node " + old + " claims to be writable, and is not believed");
            tab.select(cluster.nodes.name(1));
            assertThat(tab.isEnabled("Accept as primary…")).isFalse();
            tab.select(old);
            tab.awaitText("details", "standby, primary, abandoned; timeline 1.", "Why: ");

            tab.answer = () -> false;
            tab.press("Accept as primary…");
            assertThat(tab.questions).singleElement().asString().contains(old, "no longer sees", "only this server");
            cluster.write();
            assertThat(cluster.nodes.items(1)).isEqualTo(1);

            tab.answer = () -> true;
            tab.press("Accept as primary…");
            tab.awaitText("details", "Node " + old + ": serving, true primary");
        }
    }

    @Test
    void aSelectedBucketSaysWhyItStaysAndCanBePinned() {
        tab.step(1, 0);
        tab.awaitText("details", "Bucket 0, at position 0, in the reclaim window.", "Kept: minBuckets is 1");

        tab.press("Pin");

        tab.awaitText("details", ", pinned.");
        tab.step(0, 1);
        tab.awaitText("details", "in bucket 0, idle.");
        assertThat(tab.isEnabled("Abort…")).isFalse();
    }

    @Test
    void aSelectedConnectionIsFollowedWhenItMovesAndCanBeAborted() throws Exception {
        List<Connection> held = orders.borrow(3);
        held.get(0).close();
        held.get(1).close();
        selectTheHeldConnection();
        tab.awaitText("details", "in bucket 1", "1 use.", "Database id", "Held by main for");

        tab.press("Defragment");
        tab.awaitText("details", "in bucket 0");
        tab.press("Abort…");

        tab.awaitText("details", "is closed.");
        assertThat(tab.questions).singleElement().asString().contains("which main has held");
        assertThatThrownBy(held.get(2)::createStatement).isInstanceOf(SQLException.class);
    }

    @Test
    void aRunningStatementShowsItsSqlAndItsStackAndCanBeCancelled() throws Exception {
        Future<?> slow = orders.runSlowQuery();
        tab.awaitText("groups", "1 of 1 is running this", "SYSTEM_RANGE(?, ?)");
        selectTheHeldConnection();
        tab.awaitText("details", "It is running for", "SYSTEM_RANGE(?, ?)");

        tab.press("Stack");
        patiently()
                .untilAsserted(
                        () -> assertThat(tab.shown).singleElement().asString().contains("org.h2."));
        tab.press("Cancel…");

        tab.awaitText("details", "It is idle for");
        assertThatThrownBy(slow::get).hasCauseInstanceOf(SQLException.class);
    }

    @Test
    void theSqlThatCausesResetsIsListedAndEverySettingHasAField() throws Exception {
        try (Connection connection = orders.dataSource.getConnection()) {
            connection.createStatement().execute("SET @tenant = 'MARKER'");
        }

        tab.awaitText("sql", "1 return needed a reset", "1 time: SET @tenant = ?");
        for (Setting setting : Setting.live()) {
            assertThat(OpenTab.onSwing(() ->
                            tab.all(Component.class).map(Component::getName).toList()))
                    .contains(setting.key());
        }
    }

    @Test
    void abortSparesTheNextBorrowerOfAConnectionReturnedWhileTheQuestionWasUp() throws Exception {
        Connection first = orders.borrow(1).get(0);
        selectTheHeldConnection();
        tab.answer = () -> {
            first.close();
            orders.borrow(2);
            return true;
        };

        tab.press("Abort…");

        tab.awaitText("outcome", "Nothing was aborted");
        assertThat(orders.get("InUse")).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"Flush", "Suspend", "Drain", "Reclaim"})
    void aDisruptiveButtonActsOnlyAfterAYes(String verb) {
        tab.select(0, 0);
        tab.answer = () -> false;
        tab.press(verb + "…");
        assertThat(tab.text("outcome")).isEmpty();

        tab.answer = () -> true;
        tab.press(verb + "…");

        patiently().untilAsserted(() -> assertThat(tab.text("events")).containsIgnoringCase(verb));
        assertThat(tab.calls).containsOnlyOnce("invoke");
        assertThat(tab.questions).hasSize(2);
    }

    @Test
    void wrongCredentialsAreRefusedWithoutBeingShown() {
        tab.press("Credentials…");

        tab.awaitText("outcome", "Rotate failed: ");
        assertThat(tab.text("outcome")).doesNotContain("MARKER");
    }

    @Test
    void aReadOnlyUserKeepsThePictureAndLosesTheControls() throws Exception {
        tab.wire = method -> {
            if (method.equals("invoke")) {
                throw new SecurityException("Access denied!");
            }
        };

        tab.press("Sweep");

        tab.awaitText("outcome", "may only read");
        orders.borrow(1);
        tab.awaitText("figures", "1 in use");
        assertThat(tab.isEnabled("Sweep")).isFalse();
    }

    @Test
    void aLostConnectionIsSaidAndSoIsItsReturn() {
        tab.wire = method -> {
            throw new IOException("Connection reset");
        };
        tab.awaitText("headline", "The connection is lost: Connection reset");
        assertThat(tab.isEnabled("Sweep")).isFalse();

        tab.wire = method -> {};

        tab.awaitText("headline", "Lending.");
        assertThat(tab.isEnabled("Sweep")).isTrue();
    }

    @Test
    void aSilentServerIsNotMistakenForAQuietPool() {
        CountDownLatch healed = new CountDownLatch(1);
        tab.wire = method -> healed.await();

        tab.awaitText("headline", "not answering");
        healed.countDown();

        tab.awaitText("headline", "Lending.");
    }

    @Test
    void aPoolThatStopsIsNotSwappedForAnotherAndReturnsWhenItDoes() {
        try (var other = new RunningPool("other", "bucketSize=4")) {
            orders.close();
            tab.awaitText("headline", "Pool orders has stopped.");
            assertThat(tab.isEnabled("Drain…")).isFalse();

            try (var again = new RunningPool("orders", "bucketSize=3")) {
                tab.awaitText("bucketSize", "3");
                tab.type("keepaliveMillis", "7");
                tab.choose("other");
                tab.awaitText("bucketSize", "4");
                assertThat(tab.text("keepaliveMillis")).isEqualTo("2 min");
            }
        }
    }

    @Test
    void theFirstPoolToStartIsShown() {
        orders.close();
        try (var fresh = new OpenTab()) {
            fresh.awaitText("headline", "no pools");

            try (var late = new RunningPool("late")) {
                fresh.awaitText("headline", "Lending.");
            }
        }
    }

    @Test
    @SuppressWarnings("unchecked")
    void aPoolsNameIsNeverReadAsHtml() {
        JComponent drawn = OpenTab.onSwing(() -> (JComponent) tab.all(JComboBox.class)
                .findAny()
                .orElseThrow()
                .getRenderer()
                .getListCellRendererComponent(new JList<>(), "<html><b>orders", 0, false, false));

        assertThat(drawn.getClientProperty(BasicHTML.propertyKey)).isNull();
    }

    private void selectTheHeldConnection() {
        Holding held = Holding.allOf(orders.dataSource.pool().snapshot()).get(0);
        tab.select(held.bucket().id(), held.slot().connectionId());
    }
}
