package io.bucketpool.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.it.app.Stopwatch.Work;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.postgresql.xa.PGXADataSource;

/** Our pools against the server's own, all of 32 and otherwise as shipped. */
@Tag("benchmark")
class BenchmarkIT extends Outside {
    private static final int WARM_UP_ROUNDS = 3;
    private static final int ROUNDS = 11;
    private static final int MILLIS = 600;

    private record Row(String title, String kind, Work work, int threads) {}

    private static final List<Row> ROWS = Stream.of(
                    rows("Borrow and close", "Local", Work.BORROW, 1, 8),
                    rows("Query, no transaction", "Local", Work.QUERY, 2, 4, 8, 64),
                    rows("Query, local transaction", "Local", Work.TRANSACTION, 2, 4, 8, 64),
                    rows("Query, XA transaction", "Xa", Work.TRANSACTION, 4, 8))
            .flatMap(List::stream)
            .toList();

    @Test
    void measure() throws Exception {
        stage.createDatabase("speed");
        String url = stage.postgres().url("speed");
        server.install(List.of(
                        stage.poolFile("oursLocal", Map.of("url", url)),
                        stage.poolFile(
                                "oursXa", Map.of("url", url, "xaDataSourceClass", PGXADataSource.class.getName()))))
                .requireSuccess();
        stage.administrator().addOwnPools(stage.drivers().resolve("postgresql.jar"), stage.postgres(), "speed");
        deployApplication();

        for (Row row : ROWS) {
            rounds(row, WARM_UP_ROUNDS);
        }
        List<String> table = new ArrayList<>(List.of(
                "| " + System.getProperty("server") + " | Ours, per second | Its own | Ratio (lowest to highest) |",
                "|---|---|---|---|"));
        for (Row row : ROWS) {
            double[][] sorted = rounds(row, ROUNDS);
            table.add("| %s | %,.0f | %,.0f | %.2f (%.2f to %.2f) |"
                    .formatted(
                            row.title(),
                            sorted[0][ROUNDS / 2],
                            sorted[1][ROUNDS / 2],
                            sorted[2][ROUNDS / 2],
                            sorted[2][0],
                            sorted[2][ROUNDS - 1]));
        }
        Files.write(Path.of("target", "benchmark-" + System.getProperty("server") + ".md"), table);
        table.forEach(System.out::println);
    }

    private static List<Row> rows(String title, String kind, Work work, int... threads) {
        return IntStream.of(threads)
                .mapToObj(count -> new Row(title + ", threads: " + count, kind, work, count))
                .toList();
    }

    /** Our rates, the server's, and their ratios, each sorted. The two take turns at going first. */
    private double[][] rounds(Row row, int rounds) throws Exception {
        double[][] results = new double[3][rounds];
        for (int round = 0; round < rounds; round++) {
            for (int side : new int[] {round % 2, 1 - round % 2}) {
                String pool = (side == 0 ? "ours" : "own") + row.kind();
                results[side][round] =
                        Long.parseLong(call("measure/" + pool + "/" + row.work() + "/" + row.threads() + "/" + MILLIS));
                assertThat(results[side][round]).isPositive();
            }
            results[2][round] = results[0][round] / results[1][round];
        }
        Arrays.stream(results).forEach(Arrays::sort);
        return results;
    }
}
