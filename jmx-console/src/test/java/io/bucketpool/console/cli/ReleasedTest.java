package io.bucketpool.console.cli;

import com.fasterxml.jackson.jr.ob.JSON;
import io.bucketpool.console.RunningPool;
import io.bucketpool.testing.Released;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/** The released commands, flags and members of the JSON output are all still there. */
class ReleasedTest {

    @Test
    void everyReleasedCommandAndFlagIsKept() throws Exception {
        try (Target target = new Target(new Passwords(Map.of()))) {
            CommandLine console = new CommandLine(new Console(target, new PrintWriter(Writer.nullWriter())))
                    .addSubcommand(new JConsoleCommand(target));

            Released.assertKept("commands", usage(console.getCommandSpec()));
        }
    }

    @Test
    void everyReleasedMemberOfTheJsonIsKept(@TempDir Path folder) throws Exception {
        try (RunningPool pool = new RunningPool("released");
                Endpoint endpoint = new Endpoint(folder)) {
            pool.borrow(1);
            Path password = Files.writeString(folder.resolve("password"), Endpoint.PASSWORD);
            Outcome status = Outcome.of(
                    Map.of(),
                    "--url",
                    endpoint.url(),
                    "--user=viewer",
                    "--password-file=" + password,
                    "status",
                    "--json");
            status.succeeds();

            Released.assertKept("json", members("", JSON.std.anyFrom(status.out())));
        }
    }

    private static Stream<String> usage(CommandSpec command) {
        String name = command.qualifiedName();
        Stream<String> flags = command.options().stream()
                .flatMap(option -> Stream.of(option.names()))
                .map(flag -> name + " " + flag);
        Stream<String> below = command.subcommands().values().stream().flatMap(sub -> usage(sub.getCommandSpec()));
        return Stream.of(Stream.of(name), flags, below).flatMap(lines -> lines);
    }

    private static Stream<String> members(String path, Object json) {
        if (json instanceof Map<?, ?> object) {
            return object.entrySet().stream()
                    .flatMap(member -> members(path + "." + member.getKey(), member.getValue()));
        }
        Stream<?> elements = json instanceof List<?> array ? array.stream() : Stream.empty();
        return Stream.concat(Stream.of(path), elements.flatMap(element -> members(path, element)));
    }
}
