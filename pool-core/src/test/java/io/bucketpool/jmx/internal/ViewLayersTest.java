package io.bucketpool.jmx.internal;

import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.bucketpool.testing.Cycles;
import org.junit.jupiter.api.Test;

class ViewLayersTest {
    @Test
    void theMBeansAndTheMetricsHaveNoCycles() {
        JavaClasses views = new ClassFileImporter()
                .importPaths("target/classes/io/bucketpool/jmx", "target/classes/io/bucketpool/metrics");

        Cycles.assertNone(views);
        slices().matching("io.bucketpool.(**)").should().beFreeOfCycles().check(views);
    }
}
