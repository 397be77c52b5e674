package io.bucketpool.console.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class NarrowTableTest {
    private static final List<String> HEADINGS = List.of("ID", "VALUE", "WHY");

    @Test
    void theLastColumnWrapsInItsPlace() {
        assertThat(NarrowTable.of(
                        HEADINGS, List.of(List.of("1", "a", "word ".repeat(15) + "end"), List.of("2", "b", ""))))
                .containsExactly(
                        "  ID  VALUE  WHY",
                        "  1   a      " + "word ".repeat(12) + "word",
                        "             word word end",
                        "  2   b");
    }

    @Test
    void theLastCellGoesUnderItsRowIfThereIsLittleRoomBesideIt() {
        assertThat(NarrowTable.byRow(HEADINGS, List.of(List.of("1", "v".repeat(60), "more than would fit")))
                        .get(1))
                .containsExactly("  1   " + "v".repeat(60), "      more than would fit");
    }

    @Test
    void aCellThatIsTooWideGoesUnderItsRowWhole() {
        String limit = "com.shop.reports.MonthlyReport:4;";

        assertThat(NarrowTable.of(HEADINGS, List.of(List.of("1", limit.repeat(3), "saved"), List.of("2", "b", "live"))))
                .containsExactly(
                        "  ID  VALUE    WHY",
                        "  1   (below)  saved",
                        "      VALUE:",
                        "      " + limit.repeat(2),
                        "      " + limit,
                        "  2   b        live");
    }
}
