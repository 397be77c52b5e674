package io.bucketpool.testing;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Holds the promise that what has been released keeps working. Each list in a module's {@code src/test/released} has a
 * line for each thing that users may rely on. Lines are only ever added, at a release, from {@code target/released}.
 */
public final class Released {

    private Released() {}

    /** Fails, naming them, if any lines of the recorded list are not among the present ones. */
    public static void assertKept(String list, Stream<String> present) throws IOException {
        List<String> lines = present.distinct().sorted().toList();
        Files.write(Files.createDirectories(Path.of("target/released")).resolve(list + ".txt"), lines);
        List<String> recorded = Files.readAllLines(Path.of("src/test/released", list + ".txt"));

        assertThat(recorded).isNotEmpty();
        assertThat(recorded.stream().filter(line -> !lines.contains(line)))
                .as("released, and now missing from " + list)
                .isEmpty();
    }

    /** What another program can call, extend or implement in this module, outside the packages named internal. */
    public static Stream<String> javaSignatures() throws IOException {
        Path classes = Path.of("target/classes");
        try (Stream<Path> files = Files.walk(classes)) {
            return files
                    .map(file -> classes.relativize(file).toString())
                    .filter(name -> name.endsWith(".class") && !name.contains("internal") && !name.contains("-info"))
                    .toList()
                    .stream()
                    .map(Released::load)
                    .filter(Released::isVisible)
                    .flatMap(type -> describe(type).map(line -> type.getName() + ": " + line))
                    .map(line -> line.replaceAll("java\\.(lang|util)\\.(?=[A-Z])|io\\.bucketpool\\.", ""));
        }
    }

    private static Stream<String> describe(Class<?> type) {
        List<String> lines = new ArrayList<>(List.of(Modifier.toString(type.getModifiers())));
        supertypes(type).filter(Released::isVisible).forEach(parent -> lines.add("is " + parent.getName()));
        if (type.isInterface()) {
            // One line, so that a new method without a default, which would break every implementation, changes it.
            lines.add(Stream.of(type.getMethods())
                    .filter(method -> Modifier.isAbstract(method.getModifiers()))
                    .map(Method::getName)
                    .sorted()
                    .collect(joining(", ", "demands ", "")));
        }
        Stream.<Member[]>of(type.getDeclaredConstructors(), type.getDeclaredMethods(), type.getDeclaredFields())
                .flatMap(Stream::of)
                .filter(member ->
                        Modifier.isPublic(member.getModifiers()) || Modifier.isProtected(member.getModifiers()))
                .map(member ->
                        signature(member).replace(type.getName() + ".", "").replace("synchronized ", ""))
                .forEach(lines::add);
        return lines.stream();
    }

    private static String signature(Member member) {
        if (member instanceof Field field) {
            return field.toGenericString();
        }
        return member instanceof Method method ? method.toGenericString() : ((Constructor<?>) member).toGenericString();
    }

    private static Stream<Class<?>> supertypes(Class<?> type) {
        return Stream.concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()))
                .filter(parent -> parent != Object.class)
                .flatMap(parent -> Stream.concat(Stream.of(parent), supertypes(parent)));
    }

    private static boolean isVisible(Class<?> type) {
        return Modifier.isPublic(type.getModifiers())
                && (type.getEnclosingClass() == null || isVisible(type.getEnclosingClass()));
    }

    private static Class<?> load(String file) {
        try {
            String name = file.replace(File.separatorChar, '.').replaceFirst("\\.class$", "");
            return Class.forName(name, false, Released.class.getClassLoader());
        } catch (ClassNotFoundException e) {
            throw new AssertionError(e);
        }
    }
}
