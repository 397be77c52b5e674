package io.bucketpool.testing;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;

import com.tngtech.archunit.core.domain.JavaClasses;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Holds the direction in which the packages below one root depend on each other. */
public final class Layers {
    private Layers() {}

    /** @param below the other packages under the root that this part may use, with spaces between them */
    public static void assertUsesOnly(JavaClasses classes, String root, String part, @Nullable String below) {
        String[] allowed = Stream.of((part + " " + Objects.toString(below, "")).split(" "))
                .map(name -> root + "." + name)
                .toArray(String[]::new);
        classes()
                .that()
                .resideInAPackage(root + "." + part)
                .should()
                .onlyDependOnClassesThat(resideOutsideOfPackage(root + "..").or(resideInAnyPackage(allowed)))
                .check(classes);
    }
}
