package io.bucketpool.bench;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.Blackhole;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** The JMH benchmarks. Each returns its handle, so that the compiler cannot do away with it. */
@State(Scope.Benchmark)
public class Cycles {
    private static final TimeValue ITERATION = TimeValue.milliseconds(400);

    /** Where busy threads outnumber the cores, the compiler needs about three seconds to finish. */
    private static final int WARM_UPS = 12;

    /** How long an iteration may last before JMH interrupts its threads. */
    private static final TimeValue PATIENCE = TimeValue.seconds(3);

    @Param
    public Contender contender;

    @Param("32")
    public int size;

    /** How many are borrowed first, and kept throughout. */
    @Param("0")
    public int held;

    private DataSource pool;
    private List<Connection> kept;

    /** Runs one benchmark in a fork. Gives {@code rate} in millions a second, and the {@code bytes} of each. */
    static Map<String, Double> measure(String benchmark, Contender contender, int threads, int size, int held)
            throws RunnerException {
        RunResult result = new Runner(new OptionsBuilder()
                        .include(Cycles.class.getName() + "." + benchmark + "$")
                        .param("contender", contender.name())
                        .param("size", Integer.toString(size))
                        .param("held", Integer.toString(held))
                        .threads(threads)
                        .forks(1)
                        .jvmArgs(Fork.OPTIONS.toArray(String[]::new))
                        .warmupIterations(WARM_UPS)
                        .warmupTime(ITERATION)
                        .measurementIterations(5)
                        .measurementTime(ITERATION)
                        .timeout(PATIENCE)
                        .addProfiler(GCProfiler.class)
                        .shouldFailOnError(true)
                        .verbosity(VerboseMode.SILENT)
                        .build())
                .runSingle();
        return Map.of(
                "rate",
                result.getPrimaryResult().getScore() / 1e6,
                "bytes",
                result.getSecondaryResults().get("gc.alloc.rate.norm").getScore());
    }

    @Setup
    public void start() throws Exception {
        pool = contender.startFull("cycles", size);
        kept = Contender.borrow(pool, held);
        // A pool that has run for a while is in the old generation, where stores cost more.
        System.gc();
    }

    @TearDown
    public void stop() throws Exception {
        for (Connection connection : kept) {
            connection.close();
        }
        Contender.stop(pool);
    }

    @Benchmark
    public Connection borrow() throws SQLException {
        Connection connection = pool.getConnection();
        connection.close();
        return connection;
    }

    @Benchmark
    public Connection statement() throws SQLException {
        try (Connection connection = pool.getConnection();
                PreparedStatement statement = connection.prepareStatement("SELECT 1")) {
            statement.execute();
            return connection;
        } catch (SQLException e) {
            // Once the other threads have stopped, Agroal sometimes leaves its last waiter asleep beside a free
            // connection.
            if (contender == Contender.AGROAL && Thread.interrupted()) {
                return null;
            }
            throw e;
        }
    }

    @Benchmark
    public Connection query(Blackhole values) throws SQLException {
        try (Connection connection = pool.getConnection();
                PreparedStatement statement = connection.prepareStatement("SELECT 1");
                ResultSet rows = statement.executeQuery()) {
            while (rows.next()) {
                values.consume(rows.getInt(1));
            }
            return connection;
        }
    }
}
