package io.bucketpool.console;

import static com.tngtech.archunit.library.Architectures.layeredArchitecture;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.bucketpool.testing.Cycles;
import org.junit.jupiter.api.Test;

class ConsoleLayersTest {
    private static final JavaClasses CONSOLE = new ClassFileImporter().importPath("target/classes");

    @Test
    void noClassesFormACycle() {
        Cycles.assertNone(CONSOLE);
    }

    @Test
    void eachPackageUsesOnlyThoseBelowIt() {
        layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .layer("cli")
                .definedBy("..console.cli")
                .layer("tab")
                .definedBy("..console.tab")
                .layer("words")
                .definedBy("..console.words")
                .layer("remote")
                .definedBy("..console.remote")
                .whereLayer("tab")
                .mayOnlyAccessLayers("words", "remote")
                .whereLayer("words")
                .mayOnlyAccessLayers("remote")
                .whereLayer("remote")
                .mayNotAccessAnyLayer()
                .check(CONSOLE);
    }
}
