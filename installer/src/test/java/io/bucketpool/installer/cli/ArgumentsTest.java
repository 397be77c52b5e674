package io.bucketpool.installer.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import org.junit.jupiter.api.Test;

class ArgumentsTest {

    @Test
    void ourFlagsStandAnywhereAndTheRestGoToTheTool() {
        Arguments arguments =
                new Arguments(List.of("--dry-run", "Shop", "--port", "4848", "--target", "group", "-u=me"));

        assertThat(arguments.operands).containsExactly("Shop");
        assertThat(arguments.toolOptions).containsExactly("--port", "4848", "-u=me");
        assertThat(arguments.value("--target")).hasValue("group");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> arguments.allowing("--target"))
                .withMessageStartingWith("--dry-run is refused");
    }
}
