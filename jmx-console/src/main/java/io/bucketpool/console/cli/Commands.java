package io.bucketpool.console.cli;

import static java.util.Objects.requireNonNullElse;
import static picocli.CommandLine.ScopeType.INHERIT;

import io.bucketpool.SlotSnapshot;
import io.bucketpool.console.remote.BorrowAction;
import io.bucketpool.console.remote.Pool;
import io.bucketpool.console.remote.Reading;
import io.bucketpool.console.remote.Server;
import io.bucketpool.console.words.SlotWords;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands. Their descriptions are the help, and docs/reference/commands.md. */
@Command(
        name = "bucketpool-console",
        description = "Shows and steers the Bucketpool pools of a running JVM.",
        customSynopsis = "java -jar bucketpool-console.jar (--url JMX_URL... | --pid N) COMMAND",
        versionProvider = Commands.Version.class,
        footer = {"%nAddresses:", "  WildFly  " + ChosenServers.WILDFLY_URL, "  Payara   " + ChosenServers.PAYARA_URL},
        exitCodeListHeading = "%nExit codes:%n",
        exitCodeList = {
            "0:Done. status gives this for a full pool too.",
            "1:Refused or failed, such as a bad value or a failed test-connection.",
            "2:Wrong arguments.",
            "3:The server is unreachable, or did not answer in time.",
            "4:The login failed, or the user may only read.",
            "5:No such pool, bucket or node."
        })
final class Commands {
    private static final String POOL = "POOL";
    private static final String ANY_POOL = "By default, every pool.";
    private static final String BUCKET = "The id that status shows.";
    private static final String NODE = "Only this node, as the command nodes names it.";
    private static final String SAVE = "Then save the live settings, as the command save does.";
    private static final String NEW_PASSWORD_VARIABLE = "BUCKETPOOL_NEW_PASSWORD";

    @Mixin
    final ChosenServers servers;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = INHERIT,
            description = "Show help.")
    boolean help;

    @Option(names = "--version", versionHelp = true, description = "Show the version.")
    boolean version;

    private final PrintWriter out;
    private final Dispatch dispatch;

    private Commands(ChosenServers servers, PrintWriter out) {
        this.servers = servers;
        this.out = out;
        this.dispatch = new Dispatch(servers, out);
    }

    /** The parser of every command. */
    static CommandLine parser(ChosenServers servers, PrintWriter out) {
        Commands commands = new Commands(servers, out);
        return new CommandLine(commands)
                .addSubcommand(new HistoryCommand(servers, commands.dispatch))
                .addSubcommand(new JConsoleCommand(servers))
                .setOut(out)
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true);
    }

    @Command(name = "status", description = "Show how full each pool is and why, its buckets, and its live changes.")
    void status(
            @Parameters(paramLabel = POOL, arity = "0..1", description = ANY_POOL) @Nullable String pool,
            @Option(names = "--json", description = "Print everything, as JSON.") boolean json)
            throws IOException {
        if (json) {
            dispatch.printJson(pool, Json::status);
        } else {
            dispatch.print(pool, StatusReport::lines);
        }
    }

    @Command(
            name = "watch",
            description = {
                "Print the gauges at intervals, and events as they happen.",
                "Under BUCKETS, 3+1 is three active and one reclaimed. BORROWS and TIMEOUTS are since the line before."
            })
    void watch(
            @Parameters(paramLabel = POOL, arity = "0..1", description = ANY_POOL) @Nullable String pool,
            @Option(
                            names = "--interval",
                            paramLabel = "SECONDS",
                            defaultValue = "2",
                            converter = Seconds.class,
                            description = "The time between readings. Default: 2 s.")
                    double seconds,
            @Option(names = "--count", paramLabel = "N", description = "Stop after N readings.") @Nullable Long count)
            throws InterruptedException {
        if (!(seconds >= 0.1) || (count != null && count < 1)) {
            throw servers.mistake("--interval must be at least 0.1, and --count at least 1");
        }
        new Watch(servers.server(), pool, out)
                .run(Math.round(seconds * 1_000), requireNonNullElse(count, Long.MAX_VALUE));
    }

    @Command(
            name = "holders",
            description = "List the borrowed connections, with their callers and SQL, the longest held first.")
    void holders(
            @Parameters(paramLabel = POOL, arity = "0..1", description = ANY_POOL) @Nullable String pool,
            @Option(
                            names = "--stacks",
                            description =
                                    "Show where each was borrowed, if leakThresholdMillis was set, and where each running one is now, if you may call operations.")
                    boolean stacks) {
        dispatch.print(
                pool,
                reading -> HolderReports.holders(reading, slot -> stacks ? stacks(reading, slot) : Stream.empty()));
    }

    @Command(
            name = "callers",
            description = {
                "List who holds and who waits, by the code that borrows, the heaviest first.",
                "USUAL is how long it has lately kept a connection, and LONGEST is its oldest borrow now."
            })
    void callers(
            @Parameters(paramLabel = POOL, arity = "0..1", description = ANY_POOL) @Nullable String pool,
            @Option(names = "--json", description = "Print them as JSON.") boolean json)
            throws IOException {
        if (json) {
            dispatch.printJson(pool, Json::callers);
        } else {
            dispatch.print(pool, CallerReports::callers);
        }
    }

    @Command(
            name = "limit",
            description = "Change one entry of callerLimits. Borrows past it wait, and present work goes on.")
    void limit(
            @Parameters(paramLabel = POOL) String pool,
            @Parameters(paramLabel = "CALLER", description = "A package, class or method, as callers shows it.")
                    String caller,
            @Parameters(paramLabel = "N", description = "The most connections for it. 0 removes the limit.") int most,
            @Option(names = "--save", description = SAVE) boolean save) {
        change(pool, save, found -> found.mbean().limitCaller(caller, most));
    }

    @Command(name = "events", description = "List the recent events, oldest first.")
    void events(@Parameters(paramLabel = POOL, arity = "0..1", description = ANY_POOL) @Nullable String pool) {
        dispatch.print(pool, Reports::events);
    }

    @Command(name = "set", description = "Change live settings: all of them, or none.")
    void set(
            @Parameters(paramLabel = POOL) String pool,
            @Parameters(paramLabel = "NAME=VALUE", arity = "1..*") List<String> changes,
            @Option(names = "--dry-run", description = "Show the effect, and change nothing.") boolean dryRun,
            @Option(names = "--save", description = SAVE) boolean save) {
        String typed = String.join(" ", changes);
        if (dryRun) {
            dispatch.operate(pool, found -> found.mbean().preview(typed));
        } else {
            change(pool, save, found -> found.mbean().configure(typed));
        }
    }

    @Command(name = "save", description = "Keep the live settings over a restart.")
    void save(@Parameters(paramLabel = POOL) String pool) {
        dispatch.operate(pool, found -> found.mbean().save());
    }

    @Command(name = "forget", description = "Drop the saved settings. The live ones stay until a restart.")
    void forget(@Parameters(paramLabel = POOL) String pool) {
        dispatch.operate(pool, found -> found.mbean().forget());
    }

    @Command(name = "export", description = "Print the lines that store the present settings in the server.")
    void export(
            @Parameters(paramLabel = POOL) String pool,
            @Option(
                            names = "--format",
                            paramLabel = "FORMAT",
                            description = "wildfly, payara or properties. By default, to suit the server.")
                    Export.@Nullable Format format,
            @Option(names = "--changed", description = "Only those that differ from the configured ones.")
                    boolean changed) {
        Server server = servers.server();
        Export export = new Export(server.pool(pool).read(), changed);
        export.lines(format == null ? Export.Format.of(server) : format).forEach(out::println);
    }

    @Command(name = "defragment", description = "Move busy connections to low buckets, and reclaim those left unused.")
    void defragment(
            @Parameters(paramLabel = POOL) String pool,
            @Parameters(paramLabel = "BUCKET", arity = "0..1", description = "Only this bucket. " + BUCKET) @Nullable
                    Long bucket) {
        if (bucket == null) {
            dispatch.operate(pool, found -> found.mbean().defragment());
        } else {
            dispatch.operateOnOne(pool, found -> found.bucket(bucket).defragment());
        }
    }

    @Command(name = "sweep", description = "Run one ordinary sweep now.")
    void sweep(@Parameters(paramLabel = POOL) String pool) {
        dispatch.operate(pool, found -> found.mbean().sweep());
    }

    @Command(name = "flush", description = "Replace idle connections now, and busy ones on return.")
    void flush(@Parameters(paramLabel = POOL) String pool) {
        dispatch.operate(pool, Pool::flush);
    }

    @Command(name = "suspend", description = "Make new borrows wait until resume, or their timeout.")
    void suspend(@Parameters(paramLabel = POOL) String pool) {
        dispatch.operate(pool, Pool::suspend);
    }

    @Command(name = "nodes", description = "List the nodes of a cluster: what each claims, its lag and its load.")
    void nodes(
            @Parameters(paramLabel = POOL, arity = "0..1", description = ANY_POOL) @Nullable String pool,
            @Option(names = "--json", description = "Print them as JSON.") boolean json)
            throws IOException {
        if (json) {
            dispatch.printJson(pool, Json::nodes);
        } else {
            dispatch.print(pool, Reports::nodes);
        }
    }

    @Command(
            name = "accept-primary",
            description = "Say which node is the true primary. Writes that only another node has are left behind.")
    void acceptPrimary(
            @Parameters(paramLabel = POOL) String pool,
            @Option(
                            names = "--node",
                            paramLabel = "NODE",
                            required = true,
                            description = "As the command nodes names it.")
                    String node) {
        new PrimaryAcceptance(servers, dispatch, pool, node.strip()).run();
    }

    @Command(name = "drain", description = "Suspend, and close every connection as it comes back. Or empty one node.")
    void drain(
            @Parameters(paramLabel = POOL) String pool,
            @Option(names = "--node", paramLabel = "NODE", description = NODE) @Nullable String node,
            @Option(
                            names = "--wait",
                            paramLabel = "SECONDS",
                            converter = Seconds.class,
                            description = "How long to wait for the node to be empty. Default: 60 s.")
                    @Nullable
                    Double seconds) {
        if (seconds != null && (node == null || !(seconds >= 0))) {
            throw servers.mistake("--wait needs --node, and must be 0 or more");
        }
        dispatch.operate(
                pool, node == null ? Pool::drain : new NodeDrain(node.strip(), requireNonNullElse(seconds, 60.0))::run);
    }

    @Command(name = "resume", description = "Lend again after suspend or drain. Or take one node back.")
    void resume(
            @Parameters(paramLabel = POOL) String pool,
            @Option(names = "--node", paramLabel = "NODE", description = NODE) @Nullable String node) {
        dispatch.operate(pool, node == null ? Pool::resume : found -> found.resumeNode(node.strip()));
    }

    @Command(name = "abort", description = "Take connections from their borrowers, and roll their work back.")
    void abort(@Mixin ChosenBorrows borrows) {
        borrows.apply(BorrowAction.ABORT, servers, dispatch);
    }

    @Command(name = "cancel", description = "Cancel running statements. Their borrowers keep the connections.")
    void cancel(@Mixin ChosenBorrows borrows) {
        borrows.apply(BorrowAction.CANCEL, servers, dispatch);
    }

    @Command(name = "test-connection", description = "Connect to the database once, and report the time or the error.")
    void testConnection(@Parameters(paramLabel = POOL) String pool) {
        dispatch.operate(pool, Pool::testConnection);
    }

    @Command(name = "rotate-credentials", description = "Test new database credentials, adopt them and flush.")
    void rotateCredentials(
            @Parameters(paramLabel = POOL) String pool,
            @Parameters(paramLabel = "DATABASE_USER") String user,
            @Option(
                            names = "--new-password-file",
                            paramLabel = "FILE",
                            description = "Its first line is the database password. Otherwise " + NEW_PASSWORD_VARIABLE
                                    + ", or a prompt.")
                    @Nullable
                    Path file) {
        // Asked for once, and only when a pool has been found.
        Map<String, String> password = new HashMap<>();
        dispatch.operate(
                pool,
                found -> found.rotateCredentials(
                        user,
                        password.computeIfAbsent(
                                user,
                                name -> servers.passwords()
                                        .read(
                                                "database user " + name,
                                                file,
                                                "--new-password-file",
                                                NEW_PASSWORD_VARIABLE))));
    }

    @Command(name = "reclaim", description = "Stop a bucket lending, for good.")
    void reclaim(
            @Parameters(paramLabel = POOL) String pool,
            @Parameters(paramLabel = "BUCKET", description = BUCKET) long bucket) {
        dispatch.operateOnOne(pool, found -> found.bucket(bucket).reclaim());
    }

    @Command(name = "promote", description = "Move a bucket down past unused ones.")
    void promote(
            @Parameters(paramLabel = POOL) String pool,
            @Parameters(paramLabel = "BUCKET", description = BUCKET) long bucket) {
        dispatch.operateOnOne(pool, found -> found.bucket(bucket).promote());
    }

    @Command(name = "pin", description = "Make sweeps leave a bucket alone.")
    void pin(
            @Parameters(paramLabel = POOL) String pool,
            @Parameters(paramLabel = "BUCKET", description = BUCKET) long bucket) {
        dispatch.operateOnOne(pool, found -> found.pinBucket(bucket, true));
    }

    @Command(name = "unpin", description = "Give a pinned bucket back to the sweeps.")
    void unpin(
            @Parameters(paramLabel = POOL) String pool,
            @Parameters(paramLabel = "BUCKET", description = BUCKET) long bucket) {
        dispatch.operateOnOne(pool, found -> found.pinBucket(bucket, false));
    }

    private void change(String pool, boolean save, Function<Pool, String> change) {
        dispatch.operate(pool, found -> save ? found.saveAfter(change.apply(found)) : change.apply(found));
    }

    private Stream<String> stacks(Reading reading, SlotSnapshot slot) {
        if (slot.activity() != SlotSnapshot.Activity.RUNNING) {
            return SlotWords.borrowedAt(slot).lines();
        }
        String now = servers.server().pool(reading.snapshot().name()).stack(slot.connectionId());
        return ("It is now:\n" + now
                        + (slot.borrowedAt().isEmpty() ? "" : "\nIt was borrowed:\n" + SlotWords.borrowedAt(slot)))
                .lines();
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {
                "bucketpool-console " + Commands.class.getPackage().getImplementationVersion()
            };
        }
    }
}
