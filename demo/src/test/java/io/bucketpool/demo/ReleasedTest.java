package io.bucketpool.demo;

import io.bucketpool.testing.Released;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

/** The released flags of {@code demo/run} are all still there. */
class ReleasedTest {

    @Test
    void everyReleasedFlagIsKept() throws Exception {
        Released.assertKept("flags", new CommandLine(new Demo()).getCommandSpec().optionsMap().keySet().stream());
    }
}
