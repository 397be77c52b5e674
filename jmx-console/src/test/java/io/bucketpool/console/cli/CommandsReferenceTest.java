package io.bucketpool.console.cli;

import static io.bucketpool.testing.Markdown.code;
import static io.bucketpool.testing.Markdown.table;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.console.RunningPool;
import io.bucketpool.console.remote.Server;
import io.bucketpool.internal.diagnosis.Obstacle;
import io.bucketpool.testing.Markdown;
import io.bucketpool.testing.Reference;
import java.io.PrintWriter;
import java.io.Writer;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

class CommandsReferenceTest {
    private static final String PAGE = """
            # Commands

            ```text
            %s
            ```

            [Operating a pool](../operating.md) shows these at work. WildFly's address is `%s`, and Payara's is
            `%s`. Options may come before or after the command. `SECONDS` may have a unit, as in `2m`.
            No command asks before it acts. Output is UTF-8.

            ## Options

            %s

            `--user` is a management user of WildFly, which needs none on its own machine, or an admin user of Payara. With TLS, the
            certificate must name the host.

            ## Commands

            Where `POOL` or `BUCKET` is optional, the default is all of them. `BUCKET` is an id that `status` shows.

            %s

            `export` writes lines that hold no password and can be run twice, for a standalone WildFly or a Payara domain. They find the pool
            under the name that the install script gave it. The size is written as `maxPoolSize`, and as `bucketSize` too if you gave one. A
            stored `bucketCount` is removed, because the three must agree.

            ## Several servers

            With several `--url`s, which share the login, a command runs on each in turn and exits with the code of the first failure.
            `watch`, `export`, `jconsole` and the commands that take a bucket or a connection are for one server at a time. With `--caller` or
            `--sql`, `cancel` and `abort` take several, and fail on each where nothing matches.

            `accept-primary` changes no server unless it can reach them all, each hears from the node, and the first accepts it. If a later one
            fails, the last line says which have accepted the node and which have not.

            ## Exit codes

            %s

            ## JSON

            `status --json` prints `{"pools": [...]}`. For several servers it prints `{"servers": [...]}`, each with its `url` and either `pools`
            or an `error`. Later releases may add to each pool's members:

            | Member | Holds |
            |---|---|
            | `name` | The pool's name |
            | `condition`, `diagnosis` | One of %s, and the same in words |
            | `settings`, `configuredSettings`, `changedSettings` | The values now and in the configuration, and the names of those that differ |
            | `savedSettings`, `unsavedSettings`, `tuningProblem` | The saved values, the names of those that a restart would lose, and why the tuning file is not used, if it is not |
            | `returnFailure`, `slowQueries` | Why returns keep closing their connections, if they do, and the slowest statements |
            | `sessionResets` | The `count` of returns that needed a reset, the SQL of their `causes`, and a `problem` if sessions are not reset |
            | `liveCredentials` | Whether the pool logs in with rotated credentials, which a restart would lose |
            | `statistics` | The [counters and waits](mbeans.md#the-pool), each with a small first letter |
            | `snapshot` | The gauges, the setting that the maximum is `limitedBy`, how many are `lendable` now and the `ceilingReason`, `buckets` with their `slots` and each one's `borrowId`, `callers`, `nodes` with any `nodesProblem`, and `shared` for a shared limit |

            `nodes --json` prints the same frame, with only a `name` and `nodes` for each pool. A node has its `name` and the
            [node's attributes](mbeans.md#a-node), each with a small first letter.

            `callers --json` has the same frame too. Each pool has its `name`, a clause that names its `burden` while it is short of
            connections, the `reserve` for quick callers, the count of `untraced` holders, and two lists:

            | List | Each item has |
            |---|---|
            | `callers` | `name`, the `method` that `limit` takes, `frames`, `pace`, `holding`, `waiting`, `longestHeldMillis`, `usualHoldMicros`, `limit`, `refusals`, `timeouts` and `nests` |
            | `limits` | `code`, `most`, `holding`, `waiting`, and whether any borrow has `matched` it |

            `history --json` has that frame as well. Each pool has its `name`, the `problem` with its file if there is one, and these:

            | Member | Has |
            |---|---|
            | `incidents` | Each has its start as `at`, its `end`, a `state` of `GOING_ON`, `ENDED` or `CUT_SHORT`, `waitedLong`, `timeouts`, `refusals`, `stillWaiting`, `longestWaitMillis` and `worst` |
            | `worst` | `at`, `cause`, `inUse`, `waiting`, any `slowCaller`, and `holders` with their `count`, `activity`, `longestMillis`, `sql` and `callers` |
            | `changes` | Each has `at`, `what` in words, any `user`, `setting`, `oldValue` and `newValue`, and a `kind` of `STARTED`, `CLOSED`, `LOST`, `SETTING`, `OPERATION` or `FAILOVER` |
            | `advice` | A `verdict` of `TOO_LITTLE_HISTORY`, `FITS`, `TOO_FEW`, `TOO_MANY` or `SLOW`, the maximum that was `needed`, the `findings` and the `command` |
            | `steps` | Each runs from `at` to `end`. It counts `borrows`, `timeouts`, `refusals`, and `waits` of 10 ms or more. It has the peaks of `longestWaitMillis`, `inUse`, `waiting`, `open`, `buckets` and `maximum`. Its other figures serve the advice, and may change |
            """;

    private final CommandLine parser =
            Commands.parser(new ChosenServers(new Passwords(Map.of())), new PrintWriter(Writer.nullWriter()));

    @Test
    void thePageIsCurrent() throws Exception {
        CommandSpec top = parser.getCommandSpec();
        Stream<List<String>> options = top.options().stream()
                .sorted(comparing(OptionSpec::longestName))
                .map(option -> List.of(code(usage(option)), String.join(" ", option.description())));
        Stream<List<String>> commands = parser.getSubcommands().values().stream()
                .map(CommandLine::getCommandSpec)
                .sorted(comparing(CommandSpec::name))
                .map(CommandsReferenceTest::row);
        Stream<List<String>> codes = top.usageMessage().exitCodeList().entrySet().stream()
                .map(code -> List.of(code.getKey(), code.getValue()));

        Reference.assertCurrent(
                "commands.md",
                PAGE.formatted(
                        top.usageMessage().customSynopsis()[0],
                        ChosenServers.WILDFLY_URL,
                        ChosenServers.PAYARA_URL,
                        table("Option | Means", options),
                        table("Command | Does", commands),
                        table("Code | Means", codes),
                        Stream.of(Obstacle.Condition.values())
                                .map(Markdown::code)
                                .collect(joining(", "))));
    }

    @Test
    void thePageNamesEachMemberOfTheJson() {
        try (RunningPool pool = new RunningPool("reference")) {
            Server server = new Server(ManagementFactory.getPlatformMBeanServer());

            assertThat(PAGE)
                    .contains(Json.status(server.pool("reference").read()).keySet().stream()
                            .map(Markdown::code)
                            .toList());
        }
    }

    @Test
    void everyCommandHasHelp() {
        assertThat(parser.getSubcommands().keySet())
                .isNotEmpty()
                .allSatisfy(
                        name -> Outcome.of(Map.of(), name, "--help").succeeds().contains("--url"));
    }

    private static List<String> row(CommandSpec command) {
        List<ArgSpec> own = Stream.<ArgSpec>concat(command.positionalParameters().stream(), command.options().stream())
                .filter(argument -> !argument.inherited())
                .toList();
        String synopsis = own.stream()
                .map(argument -> argument.required() ? " " + usage(argument) : " [" + usage(argument) + "]")
                .collect(joining());
        String details = own.stream()
                .filter(argument -> argument.description().length > 0
                        && !argument.paramLabel().matches("POOL|BUCKET"))
                .map(argument -> "<br>"
                        + code(argument instanceof OptionSpec option ? option.longestName() : argument.paramLabel())
                        + ": " + String.join(" ", argument.description()))
                .collect(joining());
        return List.of(
                code(command.name() + synopsis),
                String.join(" ", command.usageMessage().description()) + details);
    }

    private static String usage(ArgSpec argument) {
        if (argument instanceof OptionSpec option) {
            return String.join(", ", option.names()) + (option.typeInfo().isBoolean() ? "" : " " + option.paramLabel());
        }
        return argument.paramLabel() + (argument.isMultiValue() ? "..." : "");
    }
}
