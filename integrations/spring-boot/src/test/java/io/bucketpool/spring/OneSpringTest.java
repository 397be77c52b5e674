package io.bucketpool.spring;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OneSpringTest {
    @Test
    void theStarterBringsNoOtherSpringBootThanTheApplications() {
        String line = System.getProperty("boot.line", "4.");
        assertThat(Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                        .map(path -> new File(path).getName())
                        .filter(name -> name.startsWith("spring-boot")))
                .isNotEmpty()
                .allMatch(name -> name.contains("-" + line));
    }
}
