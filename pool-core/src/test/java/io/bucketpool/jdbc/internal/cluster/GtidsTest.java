package io.bucketpool.jdbc.internal.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.internal.spi.History;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GtidsTest {
    private static final String ONE = "3e11fa47-71ca-11e1-9e33-c80aa9429562";
    private static final String TWO = "24da1670-0c0c-11e8-8442-00059a3c7b00";

    @ParameterizedTest
    @CsvSource({"1, 1", "1-105, 105", "1-3:11:47-49, 49", "1-3:120, 120", "1-7:admin:1-900, 7", "admin:1-900, 0"})
    void mySqlsCountIsTheEndOfTheLastRangeWithNoTag(String ranges, long count) {
        History history = Gtids.ofMySql(ONE + ":" + ranges + ",\n" + TWO + ":1-2", TWO, false);

        assertThat(history.writesOf(ONE)).isEqualTo(count);
        assertThat(history.writesOf(TWO)).isEqualTo(2);
    }

    @Test
    void aMySqlSetWithManyGapsIsRead() {
        String ranges = ":1".repeat(50_000);

        assertThat(Gtids.ofMySql(ONE + ranges + ":7", ONE, false).writesOf(ONE)).isEqualTo(7);
    }

    @Test
    void aMariaDbWhoseLogWasResetAtItsPromotionOffersItsNewNumbers() {
        assertThat(Gtids.ofMariaDb("0-2-1", "0-1-5000", "2", false).offered()).isEqualTo(Map.of("domain 0", 1L));
    }

    @Test
    void aReplicasStrayWritesAreLeftOut() {
        assertThat(Gtids.ofMySql(ONE + ":1-9," + TWO + ":1-2", TWO, true).writes())
                .isEqualTo(Map.of(ONE, 9L));
        assertThat(Gtids.ofMariaDb("0-2-12", "0-1-9", "2", true).writes()).isEqualTo(Map.of("1", 9L));
    }

    @ParameterizedTest
    @CsvSource({"0-2-12, 0-1-9, true", "0-2-3, 0-1-9, false", "'0-1-9,0-2-10', '', true", "'', 0-1-9, false"})
    void mariaDbShowsWhetherAServerHasWrittenSinceItReplicated(String logged, String replicated, boolean ownsLatest) {
        History history = Gtids.ofMariaDb(logged, replicated, "2", false);

        assertThat(history.ownsLatest()).isEqualTo(ownsLatest);
        assertThat(history.writesOf("1")).isEqualTo(9);
    }
}
