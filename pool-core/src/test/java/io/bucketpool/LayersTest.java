package io.bucketpool;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noMethods;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.bucketpool.internal.lending.WaitTimes;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The packages depend one way, as CONTRIBUTING.md describes. */
class LayersTest {

    private static final String ENGINE = "io.bucketpool.internal.";
    private static final JavaClasses CORE = new ClassFileImporter().importPath("target/classes");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            function |
            text     |
            time     |
            settings | text
            events   | text time
            tuning   | settings events
            slot     | function text settings
            policy   | settings
            spi      | text time settings events
            cluster  | settings spi
            lending  | function text time settings events slot spi
            fleet    | function time spi
            upkeep   | function text time settings events slot spi fleet policy cluster tuning lending
            """)
    void eachPartOfTheEngineUsesOnlyThoseBelowIt(String part, String below) {
        Stream<String> allowed =
                Stream.of((part + " " + Objects.toString(below, "")).split(" ")).map(name -> ENGINE + name);

        classes()
                .that()
                .resideInAPackage(ENGINE + part)
                .should()
                .onlyDependOnClassesThat(resideOutsideOfPackage("io.bucketpool..")
                        .or(resideInAPackage("io.bucketpool"))
                        .or(resideInAnyPackage(allowed.toArray(String[]::new))))
                .check(CORE);
    }

    @Test
    void theEngineNeverUsesTheFacade() {
        noClasses()
                .that()
                .resideInAPackage(ENGINE + ".")
                .should()
                .dependOnClassesThat(belongToAnyOf(BucketPool.class, Lease.class, Aside.class, BorrowException.class))
                .check(CORE);
    }

    @Test
    void noInternalPackagesFormACycle() {
        slices().matching(ENGINE + "(*)").should().beFreeOfCycles().check(CORE);
        slices().matching("io.bucketpool.jdbc.(**)").should().beFreeOfCycles().check(CORE);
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
    void jdbcJmxAndMetricsReachTheEngineOnlyThroughTheFacade() {
        noClasses()
                .that()
                .resideInAnyPackage("io.bucketpool.jdbc..", "io.bucketpool.jmx..", "io.bucketpool.metrics..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(ENGINE + "slot", ENGINE + "policy", ENGINE + "lending", ENGINE + "upkeep")
                .check(CORE);
    }

    /** The console bundles this package alone. */
    @Test
    void textNeedsOnlyTheJdk() {
        classes()
                .that()
                .resideInAPackage(ENGINE + "text")
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(ENGINE + "text", "java..", "org.jspecify..")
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
}
