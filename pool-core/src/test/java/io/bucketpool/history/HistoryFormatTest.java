package io.bucketpool.history;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.internal.history.Change;
import io.bucketpool.internal.history.Entry;
import io.bucketpool.internal.history.HistoryFormat;
import io.bucketpool.internal.history.Incident;
import io.bucketpool.internal.history.PoolHistory;
import io.bucketpool.internal.history.Scene;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class HistoryFormatTest {
    private static final long NOW = 1_799_020_800_000L;

    @Test
    void theSampleOfFormat1OpensWhole() throws IOException {
        PoolHistory history = HistoryFormat.parse(sample());

        assertThat(history.pool()).isEqualTo("orders été");
        assertThat(history.setup().maximum()).isEqualTo(24);
        assertThat(history.setup().reserved()).isEqualTo(1);
        assertThat(history.setup().settings()).containsEntry("callerLimits", "com.shop.Report:4");
        assertThat(history.changes()).extracting(Change::kind).containsExactlyInAnyOrder(Change.Kind.values());
        assertThat(history.changes())
                .contains(new Change(
                        NOW + 15_000,
                        Change.Kind.SETTING,
                        "maxPoolSize changed from 16 to 24 (by alice)",
                        "alice",
                        "maxPoolSize",
                        "16",
                        "24"));
        List<Scene.Holders> holders = List.of(
                new Scene.Holders(15, "RUNNING", 9_000, "SELECT * FROM sale WHERE id = ?", "com.shop.Report.monthly"),
                new Scene.Holders(1, "IN_TRANSACTION", 11_000, "", ""));
        assertThat(history.incidents())
                .containsExactly(new Incident(
                        NOW + 2_000,
                        NOW + 16_000,
                        Incident.State.ENDED,
                        20,
                        3,
                        2,
                        0,
                        12_000,
                        new Scene(
                                NOW + 11_000,
                                "Full: maxPoolSize allows 16.",
                                16,
                                25,
                                "com.shop.Report.monthly",
                                holders)));
        assertThat(history.steps().get(0).values().entrySet().stream()
                        .map(value -> value.getKey().key + "=" + value.getValue()))
                .containsExactly("""
                        borrows=500 timeouts=3 refusals=2 waits=40 longestWaitMillis=8000 inUse=16 waiting=25 open=17 buckets=4
                        maximum=18 borrowers=39 arrivalsPerSecond=90 holds=480 heldMicros=960000 stoppedMillis=600 fullMillis=7000 fullBorrows=30
                        fullUseMillis=112000 fullCeilingMillis=126000 reopened=1 lullMillis=70000""".split("\\s+"));
    }

    @Test
    void whereverItIsCutItGivesItsWholeLinesAndNothingFalse() throws IOException {
        String text = sample();
        for (int end = text.indexOf('\n') + 1; end <= text.length(); end++) {
            String whole = text.substring(0, text.lastIndexOf('\n', end - 1) + 1);

            assertThat(HistoryFormat.parse(text.substring(0, end))).isEqualTo(HistoryFormat.parse(whole));
        }
    }

    @Test
    void textCannotForgeAFieldOrALine() throws IOException {
        Change forging = new Change(NOW, Change.Kind.OPERATION, "a\tb\nchange\t1\tCLOSED\t\t\t\t\t");

        PoolHistory read =
                HistoryFormat.parse(HistoryFormat.write(PoolHistory.empty("p").plus(List.of(forging))));

        assertThat(read.changes())
                .singleElement()
                .extracting(Change::what)
                .asString()
                .startsWith("a\\u0009b change");
    }

    @Test
    void aFloodOfSlightIncidentsDoesNotPushOutTheWorstOrTheLatest() {
        List<Entry> incidents = new ArrayList<>();
        for (int i = 0; i < 5_000; i++) {
            Scene scene = new Scene(NOW, "語".repeat(4_000), 1, 1, "", List.of());
            incidents.add(new Incident(NOW + i, NOW + i, Incident.State.ENDED, 1, i == 7 ? 300 : 0, 0, 0, 0, scene));
        }

        PoolHistory history = PoolHistory.empty("p").plus(incidents);

        assertThat(history.incidents())
                .extracting(Incident::at)
                .startsWith(NOW + 7)
                .endsWith(NOW + 4_999);
        assertThat(HistoryFormat.write(history).getBytes(UTF_8).length).isLessThan(3 << 19);
    }

    @Test
    void aFloodOfOperationsDoesNotPushOutAChangeOfASetting() {
        List<Entry> changes = new ArrayList<>(List.of(new Change(NOW, Change.Kind.SETTING, "maxPoolSize changed")));
        for (int i = 1; i <= 5_000; i++) {
            changes.add(new Change(NOW + i, Change.Kind.OPERATION, "Aborted connection " + i));
        }

        assertThat(PoolHistory.empty("p").plus(changes).changes())
                .hasSizeLessThan(2_000)
                .extracting(Change::at)
                .startsWith(NOW)
                .endsWith(NOW + 5_000)
                .isSorted();
    }

    private static String sample() throws IOException {
        try (InputStream stored = HistoryFormatTest.class.getResourceAsStream("/stored/history-format-1.history")) {
            return new String(stored.readAllBytes(), UTF_8);
        }
    }
}
