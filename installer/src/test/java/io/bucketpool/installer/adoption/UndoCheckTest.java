package io.bucketpool.installer.adoption;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.bucketpool.installer.pool.PoolFile;
import io.bucketpool.installer.pool.TrialRunner;
import io.bucketpool.internal.install.TrialProtocol;
import io.bucketpool.internal.install.TrialResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** SafeAdoptionIT has the same on the real servers. */
class UndoCheckTest {
    private static final String OLD = "jdbc:h2:mem:old";
    private static final String MOVED = "jdbc:h2:mem:moved";
    private static final TrialResult IN_DOUBT = new TrialResult(1, List.of(), "");
    private static final TrialResult REFUSED = TrialResult.failed("wrong password");

    private final List<String> tried = new ArrayList<>();

    @Test
    void anOriginalThatCannotConnectGoesBackOnlyByForce() throws Exception {
        UndoCheck undoCheck = undoCheck(Map.of(), Map.of(OLD, REFUSED));

        assertThatIOException()
                .isThrownBy(() -> undoCheck.check(false))
                .withMessageContainingAll("wrong password", "--force");
        undoCheck.check(true);
        assertThat(tried).containsExactly(OLD, OLD);
    }

    @Test
    void aPoolThatHasMovedGoesBackOnlyByForceThoughTheOldDatabaseAnswers() throws Exception {
        UndoCheck undoCheck = undoCheck(Map.of("url", MOVED), Map.of());

        assertThatIOException().isThrownBy(() -> undoCheck.check(false)).withMessageContaining("differ in [url]");
        undoCheck.check(true);
    }

    @Test
    void anOriginalThatWouldGoBackToAnOldPrimaryDoesSoOnlyByForce() throws Exception {
        UndoCheck undoCheck =
                undoCheck(Map.of(), Map.of(OLD, new TrialResult(0, List.of(TrialProtocol.LEFT_FIRST_NODE), "")));

        assertThatIOException().isThrownBy(() -> undoCheck.check(false)).withMessageContaining("true primary");
        undoCheck.check(true);
    }

    @Test
    void noForcePassesABranchInDoubtInTheDatabaseThatThePoolUses() {
        UndoCheck undoCheck = undoCheck(Map.of("url", MOVED, "xaDataSourceClass", "x.Y"), Map.of(MOVED, IN_DOUBT));

        assertThatIOException().isThrownBy(() -> undoCheck.check(true)).withMessageContaining("in doubt");
    }

    private UndoCheck undoCheck(Map<String, String> changes, Map<String, TrialResult> byUrl) {
        AdoptionPlan original = new AdoptionPlan("Shop", "jdbc/shop");
        original.connect("", OLD, Map.of());
        Map<String, String> settings = new TreeMap<>(original.settings());
        settings.putAll(changes);
        TrialRunner trial = (pool, beside) -> {
            String url = pool.settings().getOrDefault("url", "");
            tried.add(url);
            return byUrl.getOrDefault(url, TrialResult.PASSED);
        };
        return new UndoCheck(trial, PoolFile.of("Shop", "jdbc/shop", settings), original, List.of());
    }
}
