package io.bucketpool.jdbc;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.bucketpool.testing.Cycles;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** The packages and classes of the JDBC layer depend one way, the generated ones included. */
class JdbcLayersTest {

    private static final JavaClasses JDBC = new ClassFileImporter()
            .importUrl(
                    BucketDataSource.class.getProtectionDomain().getCodeSource().getLocation())
            .that(resideInAPackage("io.bucketpool.jdbc.."));

    /** Lowest first. */
    private static final List<String> LAYERS = Stream.concat(
                    Stream.of("""
                            calls sql mask transaction dialect credentials connect driver opening session physical handle
                            silence cluster fleet
                            """.split("\\s+")).map("io.bucketpool.jdbc.internal."::concat),
                    Stream.of("io.bucketpool.jdbc.internal", "io.bucketpool.jdbc"))
            .toList();

    @Test
    void everyPackageHasItsPlace() {
        assertThat(JDBC.stream().map(JavaClass::getPackageName)).hasSameElementsAs(LAYERS);
    }

    @ParameterizedTest
    @FieldSource("LAYERS")
    void eachPackageUsesNoneAboveIt(String layer) {
        noClasses()
                .that()
                .resideInAPackage(layer)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        LAYERS.stream().skip(LAYERS.indexOf(layer) + 1L).toArray(String[]::new))
                .check(JDBC);
    }

    @Test
    void noClassesFormACycle() {
        Cycles.assertNone(JDBC);
    }

    @Test
    void onlyTheConnectorUsesTheCodeOfClustersAndFleets() {
        String[] packages = {"..internal.cluster", "..internal.fleet"};
        noClasses()
                .that()
                .resideOutsideOfPackages(packages)
                .and()
                .doNotHaveSimpleName("JdbcConnector")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(packages)
                .check(JDBC);
    }
}
