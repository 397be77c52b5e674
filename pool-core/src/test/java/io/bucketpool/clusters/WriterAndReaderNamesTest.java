package io.bucketpool.clusters;

import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.clusters.FakeReplication.Kind;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The node a is a writer's name and b a reader's, and they move among the servers x, y and z. */
@Tag("rules")
class WriterAndReaderNamesTest extends SimulatedReplication {
    private FakeReplication x;
    private FakeReplication y;
    private FakeReplication z;

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL", "NO_GTIDS"})
    void theReadersNameMayLeaveThePromotedServerBeforeTheWritersArrives(Kind kind) {
        prepareNames(kind);
        point(b, y);
        startAndFailOver();
        time.sleep(1_500);
        point(b, z);
        time.sleep(700);
        point(a, y);

        assertThat(writesOver(3_000)).isEqualTo("y");
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL", "NO_GTIDS"})
    void aWritersNameThatGoesBackToTheOldPrimaryIsNotFollowed(Kind kind) {
        prepareNames(kind);
        point(b, z);
        startAndFailOver();
        point(a, y);
        assertThat(writesOver(3_000)).isEqualTo("y");

        x.restart();
        point(a, x);
        assertThat(writesOver(5_000)).isEqualTo(NOWHERE);
        point(a, y);
        assertThat(writesOver(3_000)).isEqualTo("y");
    }

    private void prepareNames(Kind kind) {
        replicate(kind);
        x = unlisted("x", kind);
        y = unlisted("y", kind);
        z = unlisted("z", kind);
        x.write();
        y.rejoin(x);
        z.rejoin(x);
        point(a, x);
        c.crash();
    }

    private void startAndFailOver() {
        startPool();
        assertThat(writesOver(4_000)).isEqualTo("x");
        x.server.crash();
        a.crash();
        y.promote();
        z.follow(y);
    }
}
