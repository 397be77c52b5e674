package io.bucketpool.console.tab;

import static io.bucketpool.console.RunningPool.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import com.shop.Shop;
import io.bucketpool.console.RunningPool;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.swing.JLabel;
import javax.swing.JTabbedPane;
import javax.swing.JTable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SettingsFormTest extends TabFixture {
    @Test
    void limitsAreTypedInTheFormAndTheirCallersAreListed() throws Exception {
        Shop shop = new Shop(orders.dataSource);
        tab.type("callerLimits", "com.shop.Shop$Reports:2; com.shpo:1");
        tab.type("maxWaiters", "9");
        tab.press("Apply");
        tab.awaitText("outcome", "callerLimits=com.shop.Shop.Reports:2;com.shpo:1", "maxWaiters=9");

        shop.monthlyReports(3);

        tab.awaitText("caller notes", "it holds 2, with 1 waiting", "com.shpo is limited to 1, but has matched no");
        JTable table = OpenTab.onSwing(() -> tab.all(JTable.class).findAny().orElseThrow());
        assertThat(OpenTab.onSwing(() -> Stream.of(0, 1, 5, 6)
                        .map(column -> table.getValueAt(0, column))
                        .toList()))
                .containsExactly("2", "1", "Shop.Reports.monthly", "under com.shop.Shop.Reports:2");
        assertThat(OpenTab.onSwing(() -> table.getColumnModel().getColumn(5).getPreferredWidth()))
                .isGreaterThan(table.getFontMetrics(table.getFont()).stringWidth("Shop.Reports.monthly"));
        tab.type("callerLimits", "com.shop");
        tab.awaitText("callerLimits refusal", "it must be none, or entries");
    }

    @Test
    void settingsAreGroupedAndHaveUnitsAndLists() throws Exception {
        assertThat(settingPages()).startsWith("Buckets", "Shrinking", "Borrowing");
        assertThat(Stream.of(
                                "borrowTimeoutMillis",
                                "validateAfterIdleMillis",
                                "leakAbortMillis",
                                "reclaimWindowPercent")
                        .map(tab::text))
                .containsExactly("30 s", "500 ms", "0", "20%");

        tab.type("reclaimDelayMillis", "60s");
        tab.type("borrowTimeoutMillis", "1.5 min");
        tab.pick("lendingOrder", "warm");
        assertThat(settingPages()).startsWith("Buckets", "Shrinking", "Borrowing *");
        tab.type("reclaimWindowPercent", "35 %");
        tab.press("Apply");

        tab.awaitText("borrowTimeoutMillis", "90 s");
        assertThat(orders.get("BorrowTimeoutMillis")).isEqualTo(90_000L);
        assertThat(orders.get("LendingOrder")).isEqualTo("warm");
        assertThat(orders.get("ReclaimWindowPercent")).isEqualTo(35);
        tab.awaitText("story", "Advice on size", "too little history", "lendingOrder changed from roundRobin to warm");
    }

    @Test
    void editsShowTheirEffectFirstAndApplyAsOne() throws Exception {
        tab.type("bucketSize", "30");
        tab.type("maxPoolSize", " 97 ");

        tab.awaitText("effect", "would be 120 connections");
        assertThat(orders.get("BucketSize")).isEqualTo(2);
        tab.press("Apply");

        tab.awaitText("outcome", "Applied bucketSize=30, maxPoolSize=97.");
        tab.awaitText("events", "bucketSize changed from 2 to 30");
        tab.awaitText("effect", "Edit any");
        assertThat(tab.isEnabled("Apply")).isFalse();
    }

    @Test
    void aChangeIsOnlyLiveUntilItIsSavedAndAgainOnceForgotten(@TempDir Path folder) throws Exception {
        try (var tuned = new RunningPool("tuned", "tuningFile=" + folder.resolve("tuned.properties"))) {
            tab.choose("tuned");
            tuned.configure("keepaliveMillis=5s");
            awaitNote("only live; configured 2 min");
            assertThat(tab.isEnabled("Forget…")).isFalse();

            tab.press("Save");
            awaitNote("saved; configured 2 min");
            assertThat(tab.isEnabled("Save")).isFalse();

            tab.press("Forget…");
            awaitNote("only live; configured 2 min");
        }
    }

    @Test
    void aRefusalStandsBesideItsFieldUntilItIsCorrected() {
        tab.type("keepaliveMillis", "0");
        tab.type("reclaimDelayMillis", "soon");

        tab.awaitText("reclaimDelayMillis refusal", "whole number of milliseconds");
        assertThat(tab.text("keepaliveMillis refusal")).isEmpty();
        assertThat(tab.isEnabled("Apply")).isFalse();

        tab.type("reclaimDelayMillis", "5 s");
        tab.awaitText("effect", "to 5000");
        assertThat(tab.text("reclaimDelayMillis refusal")).isEmpty();
    }

    @Test
    void fieldsFollowAnotherOperatorsChangesButKeepWhatIsBeingTyped() throws Exception {
        tab.type("keepaliveMillis", "7");

        orders.configure("keepaliveMillis=8 leakThresholdMillis=9");

        tab.awaitText("leakThresholdMillis", "9");
        tab.awaitText("effect", "keepaliveMillis from 8 to 7");
        tab.press("Revert");
        assertThat(tab.text("keepaliveMillis")).isEqualTo("8 ms");

        tab.type("keepaliveMillis", "1.5 min");
        orders.configure("keepaliveMillis=90000");
        tab.awaitText("keepaliveMillis", "90 s");
    }

    private void awaitNote(String text) {
        patiently()
                .until(() ->
                        OpenTab.onSwing(() -> tab.all(JLabel.class).anyMatch(label -> text.equals(label.getText()))));
    }

    private List<String> settingPages() {
        return OpenTab.onSwing(() -> tab.all(JTabbedPane.class)
                .filter(pages -> pages.getTabPlacement() == JTabbedPane.LEFT)
                .flatMap(pages -> IntStream.range(0, pages.getTabCount()).mapToObj(pages::getTitleAt))
                .toList());
    }
}
