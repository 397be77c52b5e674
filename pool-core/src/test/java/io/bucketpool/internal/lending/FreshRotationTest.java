package io.bucketpool.internal.lending;

import static org.jetbrains.lincheck.datastructures.ManagedStrategyGuaranteeKt.forClasses;

import io.bucketpool.PoolSettings;
import io.bucketpool.internal.settings.LiveSettings;
import io.bucketpool.internal.slot.Layout;
import io.bucketpool.internal.slot.Node;
import io.bucketpool.internal.slot.PublishedBucket;
import io.bucketpool.internal.slot.Slot;
import io.bucketpool.internal.slot.SlotWord;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jetbrains.kotlinx.lincheck.Actor;
import org.jetbrains.kotlinx.lincheck.execution.ExecutionScenario;
import org.jetbrains.lincheck.datastructures.ModelCheckingOptions;
import org.jetbrains.lincheck.datastructures.Validate;
import org.jetbrains.lincheck.datastructures.verifier.EpsilonVerifier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Model-checks the first three borrows of a fresh pool, on threads that share a stripe. It takes the rotation alone,
 * since two switches at the right places are too deep for the search over a whole pool.
 */
public class FreshRotationTest {

    private static final LiveSettings SETTINGS = new LiveSettings(PoolSettings.defaults());

    private static final Node NODE = new Node(0, "");

    private final Rotation rotation = new Rotation(1);
    private final List<Slot<String>> slots = List.of(idleSlot(), idleSlot(), idleSlot());
    private final Layout<String> layout = new Layout<>(
            SETTINGS, Layout.Mode.RUNNING, List.of(new PublishedBucket.Source<>(NODE, slots, new AtomicInteger())));

    public void borrow() {
        try {
            rotation.lendAny(layout, 0);
        } catch (RuntimeException failure) {
            // The slot that it should have taken stays idle, which fails the check.
        }
    }

    @Validate
    public void everySlotIsLent() {
        if (!slots.stream().allMatch(slot -> slot.state() == SlotWord.LENT)) {
            throw new AssertionError("A borrower got no connection");
        }
    }

    @Test
    @Tag("deep")
    void eachBorrowerGetsAConnectionInEveryInterleaving() throws Exception {
        System.setProperty("lincheck.logLevel", "OFF");
        List<Actor> borrower = List.of(new Actor(getClass().getMethod("borrow"), List.of()));
        new ModelCheckingOptions()
                .iterations(0)
                .invocationsPerIteration(3_000)
                .minimizeFailedScenario(false)
                .verifier(EpsilonVerifier.class)
                .addGuarantee(forClasses(Slot.class.getName()).allMethods().ignore())
                .addCustomScenario(
                        new ExecutionScenario(List.of(), List.of(borrower, borrower, borrower), List.of(), null))
                .check(getClass());
    }

    private static Slot<String> idleSlot() {
        Slot<String> slot = new Slot<>(NODE) {};
        slot.fill("connection", 1, 1, 0, 0, 0);
        return slot;
    }
}
