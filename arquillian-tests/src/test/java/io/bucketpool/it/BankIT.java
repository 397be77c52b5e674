package io.bucketpool.it;

import static io.bucketpool.it.app.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Transfers between two databases, under live changes, on a server that keeps being killed.
 */
@Tag("soak")
class BankIT extends Outside {
    private static final int KILLS = 5;

    @Test
    void noMoneyIsMadeOrLostAndNothingStaysInDoubt() throws Exception {
        deployApplication();
        long west = balance("west");
        long total = balance("east") + west;
        // WildFly keeps for good the records of commits whose answers another soak has cut off.
        long logged = stage.administrator().loggedTransactions();
        List<Long> leftInDoubt = new ArrayList<>();

        try (Crowd crowd = new Crowd(server, List.of("east", "west"), Collections.nCopies(8, "transfer"), 0)) {
            for (int i = 0; i < KILLS; i++) {
                awaitWork(crowd);
                // A kill that finds no transaction between its phases would prove little.
                eventually().pollInterval(Duration.ofMillis(1)).until(() -> inDoubt() > 0);
                server.kill();
                leftInDoubt.add(inDoubt());
                server.start();
            }
            awaitWork(crowd);
            System.out.println(crowd + "; branches in doubt after each kill: " + leftInDoubt);
        }

        eventually().until(() -> inDoubt() == 0 && stage.administrator().loggedTransactions() <= logged);
        assertThat(leftInDoubt).anyMatch(branches -> branches > 0);
        assertThat(balance("west")).isGreaterThan(west);
        assertThat(balance("east") + balance("west")).isEqualTo(total);
    }

    private static void awaitWork(Crowd crowd) {
        int served = crowd.served.get();
        int changes = crowd.changes.get();
        eventually()
                .atMost(Duration.ofMinutes(3))
                .until(() -> crowd.served.get() > served + 300 && crowd.changes.get() > changes + 20);
    }
}
