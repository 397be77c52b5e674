package io.bucketpool.rar.xa;

import static org.assertj.core.api.Assertions.assertThat;

import javax.transaction.xa.XAException;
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

    @Test
    void commitsThatTheServerNeverAsksAboutAreBoundedAndOneThatIsNotSettledStays() {
        Decision unsettled = new Decision(id(-1), Outcome.COMMIT, null);
        decisions.add(unsettled);
        for (int i = 0; i <= 2 * Decisions.REMEMBERED; i++) {
            Decision unheard = new Decision(id(i), Outcome.COMMIT, null);
            unheard.settle(null);
            decisions.add(unheard);
        }

        assertThat(decisions.open()).hasSize(1 + Decisions.REMEMBERED).startsWith(unsettled);
        assertThat(decisions.open().get(1).id).isEqualTo(id(Decisions.REMEMBERED + 1));
        assertThat(decisions.find(id(0))).isEmpty();
        assertThat(decisions.find(id(1))).get().matches(Decision::isSettled);
    }

    @Test
    void aLossThatTheServerHasNotHeardOfOutlastsNewerCommits() {
        Decision lost = new Decision(id(-1), Outcome.COMMIT, null);
        lost.settle(new XAException(XAException.XA_HEURHAZ));
        decisions.add(lost);
        for (int i = 0; i < Decisions.REMEMBERED; i++) {
            Decision unheard = new Decision(id(i), Outcome.COMMIT, null);
            unheard.settle(null);
            decisions.add(unheard);
        }

        assertThat(decisions.open()).hasSize(Decisions.REMEMBERED).startsWith(lost);
    }

    private static BranchId id(int number) {
        return new BranchId(1, "global " + number, "branch");
    }
}
