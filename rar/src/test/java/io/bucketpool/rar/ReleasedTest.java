package io.bucketpool.rar;

import io.bucketpool.testing.Released;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The released classes, adapter properties and scripts are all still there. */
class ReleasedTest {

    /** The elements of {@code ra.xml} that a server's stored configuration depends on. */
    private static final Pattern NAMED =
            Pattern.compile("<([\\w-]+-(?:class|interface)|config-property-name)>([^<]+)<");

    @Test
    void everyReleasedJavaSignatureIsKept() throws Exception {
        Released.assertKept("java", Released.javaSignatures());
    }

    @Test
    void everyReleasedPropertyAndClassOfTheDescriptorIsKept() throws Exception {
        String descriptor = Files.readString(Path.of("src/main/rar/META-INF/ra.xml"));

        Released.assertKept(
                "descriptor", NAMED.matcher(descriptor).results().map(found -> found.group(1) + " " + found.group(2)));
    }

    @Test
    void everyReleasedScriptIsKept() throws Exception {
        try (Stream<Path> scripts = Files.list(Path.of("src/main/scripts"))) {
            Released.assertKept(
                    "scripts", scripts.map(script -> script.getFileName().toString()));
        }
    }
}
