package io.bucketpool.rar.xa;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class DecisionsTest {
    private final Decisions decisions = new Decisions();

    @Test
    void routineOutcomesPushOutOnlyOneAnother() {
        Decision unheard = new Decision(id(-1), Outcome.COMMIT, null);
        unheard.settle(null);
        decisions.add(unheard);
        Decision recovered = new Decision(id(-2), Outcome.ROLLBACK, null);
        recovered.settle(null);
        decisions.add(recovered);
        assertThat(decisions.open()).containsExactly(unheard);

        for (int i = 0; i <= Decisions.REMEMBERED; i++) {
            decisions.addCarriedOut(id(i), Outcome.COMMIT);
        }

        assertThat(decisions.find(id(0))).isEmpty();
        assertThat(decisions.find(id(1))).isPresent();
        assertThat(decisions.find(id(-2))).contains(recovered);
        assertThat(decisions.open()).containsExactly(unheard);
        unheard.told = true;
        assertThat(decisions.open()).isEmpty();
        assertThat(decisions.find(id(-1))).contains(unheard);
    }

    private static BranchId id(int number) {
        return new BranchId(1, "global " + number, "branch");
    }
}
