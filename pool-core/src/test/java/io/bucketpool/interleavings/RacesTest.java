package io.bucketpool.interleavings;

import static org.jetbrains.lincheck.datastructures.ManagedStrategyGuaranteeKt.forClasses;

import io.bucketpool.PoolSettings;
import io.bucketpool.Setting;
import io.bucketpool.testing.Changes;
import io.bucketpool.testing.Depth;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.jetbrains.kotlinx.lincheck.Actor;
import org.jetbrains.kotlinx.lincheck.execution.ExecutionScenario;
import org.jetbrains.lincheck.datastructures.ModelCheckingOptions;
import org.jetbrains.lincheck.datastructures.verifier.EpsilonVerifier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Model-checks the {@link Races}, {@link FleetRaces} and {@link AdmissionRaces} with Lincheck, which tries the interleavings with the fewest thread switches first.
 * A borrower that is never woken shows as an execution that hangs. {@code -Draces=REGEX} picks some by name.
 */
@Tag("usual")
@Tag("exhaustive")
class RacesTest {
    private static final int INTERLEAVINGS =
            Integer.getInteger("interleavings", Depth.EXHAUSTIVE.isChosen() ? 1_000 : 100);

    private final ModelCheckingOptions options = new ModelCheckingOptions()
            .iterations(0)
            .invocationsPerIteration(INTERLEAVINGS)
            // Or the loop over the settings is taken for a spin, and always ends in a switch.
            .loopIterationsBeforeThreadSwitch(100)
            .loopBound(200)
            .minimizeFailedScenario(false)
            .verifier(EpsilonVerifier.class);

    /** One test, because each check rewrites the classes, and so starts with nothing compiled. */
    @Test
    void everyRaceEndsWellInEachInterleaving() throws Exception {
        // It warns of every lambda and record that it meets.
        System.setProperty("lincheck.logLevel", "OFF");
        List<Race.Script> races = new ArrayList<>(List.of(Races.values()));
        Races.OF_THE_LENDER.forEach(race -> races.add(new Race.Busy(race)));
        races.addAll(List.of(FleetRaces.values()));
        races.addAll(List.of(AdmissionRaces.values()));
        for (Race.Script race : races) {
            if (race.toString().matches(System.getProperty("races", ".*"))) {
                options.addCustomScenario(scenario(race));
            }
        }
        takeBookkeepingInOneStep();
        takeTheJdkInOneStep();
        takeTheHarnessInOneStep();
        options.check(Race.class);
    }

    private static ExecutionScenario scenario(Race.Script which) throws Exception {
        Race sample = new Race();
        sample.prepare(which);
        Race.SAMPLES.add(sample);
        List<List<Actor>> threads = new ArrayList<>();
        for (int side = 0; side < sample.time.sides; side++) {
            threads.add(List.of(new Actor(Race.class.getMethod("run", int.class), List.of(side))));
        }
        Actor prepare = new Actor(Race.class.getMethod("prepare", Race.Script.class), List.of(which));
        return new ExecutionScenario(List.of(prepare), threads, List.of(), null);
    }

    /** Switches inside these would use up the interleavings on code that runs under the lock or shares nothing. */
    private void takeBookkeepingInOneStep() {
        Stream.of(
                        "admission.CallerReport",
                        "admission.Census",
                        "admission.Holders",
                        "admission.Lines",
                        "admission.Nesting",
                        "admission.Precedence",
                        "admission.Uses",
                        "callers.CallerTable",
                        "settings.CallerLimits",
                        "events.Events",
                        "events.Flight",
                        "events.Mailbox",
                        "events.Observers",
                        "permits.LockCensus",
                        "permits.Pace",
                        "permits.PermitTarget",
                        "lending.Exhaustion",
                        "lending.WaitTimes",
                        "policy.Defragmentation",
                        "recording.Incidents",
                        "recording.Keeper",
                        "recording.Recorder",
                        "settings.LiveSettings",
                        "slot.Layout",
                        "slot.SlotWord",
                        "buckets.Bucket",
                        "connections.Closer",
                        "capacity.ConnectionLimit",
                        "capacity.Reservations",
                        "capacity.Surplus",
                        "cluster.NodeNews",
                        "connections.Opener",
                        "sizing.Spread",
                        "fleet.FleetNeed",
                        "fleet.SharedLimit",
                        "calls.ConnectGate",
                        "buckets.PoolNode",
                        "cluster.ClusterNode",
                        "control.WatchedNode",
                        "judging.NodeChoice",
                        "judging.Judge",
                        "slot.NodeRow",
                        "connections.SlotWatchdog")
                .forEach(name -> inOneStepExcept(internal(name)));
        inOneStepExcept(PoolSettings.class);
        inOneStepExcept(Setting.class);
        inOneStepExcept(
                internal("buckets.Buckets"),
                "publish",
                "setMode",
                "configure",
                "reclaim",
                "reclaimAll",
                "reclaimAllOn",
                "move");
        inOneStepExcept(internal("capacity.Capacity"), "reclaimOverMaximum");
        inOneStepExcept(internal("sizing.Sweeper"), "report", "defragment", "move");
        inOneStepExcept(internal("sizing.Growth"), "grow");
        inOneStep(internal("engine.Operations"), "announce", "active", "preview");
        inOneStep(
                internal("admission.Admission"), "update", "census", "arrive", "refuseExcess", "precedence", "ticket");
        inOneStep(internal("engine.Housekeeper"), "admissible");
        inOneStep(internal("time.Alarm"), "setFor");
    }

    private static Class<?> internal(String name) {
        try {
            return Class.forName("io.bucketpool.internal." + name);
        } catch (ClassNotFoundException e) {
            throw new AssertionError(e);
        }
    }

    private void takeTheJdkInOneStep() {
        inOneStepExcept(ArrayList.class, "forEach");
        inOneStepExcept(LongAdder.class);
        options.addGuarantee(
                forClasses(ConcurrentLinkedDeque.class.getName()).allMethods().treatAsAtomic());
        options.addGuarantee(forClasses(name -> name.startsWith("java.util.stream."))
                .allMethods()
                .ignore());
        options.addGuarantee(forClasses(name -> true).methods("stream").ignore());
    }

    private void takeTheHarnessInOneStep() {
        inOneStepExcept(Changes.class);
        inOneStepExcept(Race.Wires.class);
        inOneStep(Race.class, "setUp", "keep", "then", "finish", "checkTheEnd", "busyInReclaimedBuckets");
        inOneStepExcept(
                RaceScheduler.class,
                "work",
                "runNext",
                "settle",
                "await",
                "signal",
                "parkUntil",
                "unpark",
                "runOneTask",
                "fireTimer",
                "setFor");
        options.addGuarantee(forClasses(RaceLocks.Session.class.getCanonicalName())
                .allMethods()
                .treatAsAtomic());
    }

    private void inOneStep(Class<?> type, String... methods) {
        options.addGuarantee(
                forClasses(type.getCanonicalName()).methods(methods).ignore());
    }

    private void inOneStepExcept(Class<?> type, String... methods) {
        Set<String> open = Set.of(methods);
        options.addGuarantee(forClasses(type.getCanonicalName())
                .methods(name -> !open.contains(name))
                .ignore());
    }
}
