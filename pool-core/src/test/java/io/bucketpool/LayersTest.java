package io.bucketpool;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noMethods;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.bucketpool.internal.lending.WaitTimes;
import io.bucketpool.testing.Cycles;
import io.bucketpool.testing.Layers;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** The packages depend one way, as CONTRIBUTING.md describes. */
class LayersTest {

    private static final String ENGINE = "io.bucketpool.internal.";
    private static final JavaClasses CORE = new ClassFileImporter()
            .importUrl(BucketPool.class.getProtectionDomain().getCodeSource().getLocation());
    private static final JavaClasses ENGINE_CLASSES = CORE.that(resideInAPackage(ENGINE + "."));

    /** The packages of the engine, lowest first. */
    private static final List<String> LAYERS = List.of("""
            function text diagnosis history time settings events tuning slot policy spi install callers admission lending judging permits buckets
            capacity calls control fleet nodes cluster connections sizing report recording engine access
            """.split("\\s+"));

    @Test
    void everyPackageOfTheEngineHasItsPlace() {
        assertThat(ENGINE_CLASSES.stream().map(type -> type.getPackageName().substring(ENGINE.length())))
                .hasSameElementsAs(LAYERS);
    }

    @ParameterizedTest
    @FieldSource("LAYERS")
    void eachPackageOfTheEngineUsesNoneAboveIt(String layer) {
        Layers.assertUsesOnly(
                CORE, "io.bucketpool.internal", layer, String.join(" ", LAYERS.subList(0, LAYERS.indexOf(layer))));
    }

    @Test
    void noClassesOfTheGenericPoolFormACycle() {
        Cycles.assertNone(CORE.that(resideInAnyPackage("io.bucketpool", ENGINE + ".")));
    }

    /** The rest of the engine knows only {@code Nodes} and {@code Limit}. */
    @Test
    void onlyWhatPutsAPoolTogetherKnowsThatItMayBeACluster() {
        noClasses()
                .that()
                .resideInAPackage(ENGINE + ".")
                .and()
                .resideOutsideOfPackages(ENGINE + "cluster", ENGINE + "judging")
                .and()
                .doNotHaveFullyQualifiedName(ENGINE + "engine.Parts")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(ENGINE + "cluster", ENGINE + "judging")
                .check(CORE);
    }

    @Test
    void theGenericPoolKnowsNothingOfJdbcOrJmx() {
        noClasses()
                .that()
                .resideInAnyPackage("io.bucketpool", ENGINE + ".")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("io.bucketpool.jdbc..", "io.bucketpool.jmx..", "java.sql..", "javax..")
                .check(CORE);
    }

    @Test
    void jdbcJmxAndMetricsNeverTouchWhatTheLockGuards() {
        noClasses()
                .that()
                .resideInAnyPackage("io.bucketpool.jdbc..", "io.bucketpool.jmx..", "io.bucketpool.metrics..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(packages(LAYERS.subList(LAYERS.indexOf("judging"), LAYERS.indexOf("report"))))
                .check(CORE);
    }

    /** The console bundles these, and of the rest only the snapshots. */
    @Test
    void textAndTheHistoryNeedOnlyTheJdk() {
        classes()
                .that()
                .resideInAnyPackage(ENGINE + "text", ENGINE + "history")
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(ENGINE + "text", ENGINE + "history", "java..", "org.jspecify..")
                .check(CORE);
    }

    /** Borrowers only record into the wait times, which takes no lock. Their readers share a monitor. */
    @Test
    void lendingTakesNoLock() {
        noClasses()
                .that()
                .resideInAnyPackage(ENGINE + "slot", ENGINE + "lending")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("java.util.concurrent.locks")
                .check(CORE);
        noMethods()
                .that()
                .areDeclaredInClassesThat(resideInAnyPackage(ENGINE + "slot", ENGINE + "lending")
                        .and(not(belongToAnyOf(WaitTimes.class))))
                .should()
                .haveModifier(JavaModifier.SYNCHRONIZED)
                .check(CORE);
    }

    private static String[] packages(List<String> layers) {
        return layers.stream().map(layer -> ENGINE + layer).toArray(String[]::new);
    }
}
