package io.bucketpool.installer;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.bucketpool.testing.Cycles;
import io.bucketpool.testing.Layers;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The installer's packages and classes depend one way. */
class LayersTest {
    private static final JavaClasses CLASSES = new ClassFileImporter().importPath("target/classes");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            cli      |
            pool     |
            adoption | pool
            payara   | cli pool adoption
            wildfly  | cli pool adoption
            """)
    void eachPackageUsesOnlyThoseBelowIt(String part, @Nullable String below) {
        Layers.assertUsesOnly(CLASSES, "io.bucketpool.installer", part, below);
    }

    @Test
    void noClassesDependOnEachOther() {
        Cycles.assertNone(CLASSES);
    }
}
