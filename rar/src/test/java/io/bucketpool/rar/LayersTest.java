package io.bucketpool.rar;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.bucketpool.testing.Cycles;
import io.bucketpool.testing.Layers;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The adapter's packages and classes depend one way. */
class LayersTest {
    private static final JavaClasses CLASSES = new ClassFileImporter().importPath("target/classes");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            server |
            lease  |
            xa     | lease server
            """)
    void eachPackageUsesOnlyThoseBelowIt(String part, @Nullable String below) {
        Layers.assertUsesOnly(CLASSES, "io.bucketpool.rar", part, below);
    }

    @Test
    void noClassesDependOnEachOther() {
        Cycles.assertNone(CLASSES);
    }
}
