package io.bucketpool.jmx.internal.contract;

import io.bucketpool.PoolEvent;
import io.bucketpool.PoolSnapshot;
import io.bucketpool.SessionResets;
import io.bucketpool.SlowQuery;
import java.util.List;

/** A pool's operations, and the attributes that the console reads. The settings, gauges and counters come from a table. */
@Description(
        "A connection pool that grows and shrinks a bucket at a time. Changes made here end with the pool, unless saved.")
public interface PoolMXBean {
    /** How the report of {@link #testConnection} begins if no connection was made. */
    String TEST_FAILED = "Failed after ";

    /** The attributes of the history are no getters here, since it is too large for the console to read with the rest. */
    String HISTORY = "History";

    String HISTORY_PROBLEM = "HistoryProblem";
    String CLOCK = "Clock";

    @Description("All buckets and their slots at one moment: the active ones by position, then the reclaimed.")
    PoolSnapshot getSnapshot();

    @Description("The latest events, oldest first.")
    List<PoolEvent> getRecentEvents();

    @Description("The name=value pairs that save has kept. The next start uses them in place of ConfiguredSettings.")
    List<String> getSavedSettings();

    @Description("The 20 worst statements that have outlasted SlowQueryMillis, with their literals masked.")
    List<SlowQuery> getSlowQueries();

    @Description("The name=value pairs in force that differ from ConfiguredSettings.")
    List<String> getChangedSettings();

    @Description("The SQL that has caused the most SessionResets, with its literals masked.")
    List<SessionResets.Cause> getSessionResetCauses();

    @Description("Why the file of saved settings is not used. Empty if nothing is wrong.")
    String getTuningProblem();

    @Description("Whether BucketSize was given, and so rounds MaxPoolSize up to whole buckets.")
    boolean getBucketSizeGiven();

    @Description("Why sessions that borrowers change are not reset. Empty if nothing is wrong.")
    String getSessionProblem();

    @Description("Whether the pool logs in with rotated credentials, which a restart would lose.")
    boolean getLiveCredentials();

    @Description("Why connections keep being closed on return. Empty while they are kept.")
    String getReturnFailure();

    @Description("Keeps the live settings for the next start. If it fails, what was saved before stays.")
    String save();

    @Description("Drops the saved settings. The live ones stay until the next start.")
    String forget();

    @Description("Applies several changes as one, or refuses them all.")
    String configure(@Description("name=value pairs, such as bucketSize=10, minBuckets=2") String changes);

    @Description("Says what configure would do or why it would refuse, and changes nothing.")
    String preview(@Description("name=value pairs, as for configure") String changes);

    @Description("Changes one entry of CallerLimits, and says whether any borrow has matched it.")
    String limitCaller(
            @Description("A package, class or method, such as com.shop.ReportResource.monthly") String code,
            @Description("The most connections for the borrows made under it. 0 removes the limit") int most);

    @Description("Lists the ids of a caller's present borrows, for cancelBorrow or abortBorrow.")
    List<String> borrowsOf(@Description("A name that Callers shows, or a package, class or method") String caller);

    @Description("Runs one ordinary sweep now.")
    String sweep();

    @Description("Moves busy connections to low buckets, then reclaims the unused buckets down to MinBuckets.")
    String defragment();

    @Description("Replaces idle connections now, and busy ones when they are returned.")
    void flush();

    @Description("Makes new borrows wait until resume, or their timeout. Present work goes on.")
    void suspend();

    @Description("Lends again after suspend or drain.")
    void resume();

    @Description("Suspends the pool and reclaims every bucket, for database maintenance.")
    void drain();

    @Description("Takes a connection from whoever has it now, and rolls its work back. Never a prepared XA branch.")
    void abort(@Description("Such as 17, as Snapshot shows it") long connectionId);

    @Description("Cancels a running statement. Its borrower gets an error, and keeps the connection.")
    void cancel(@Description("A connection whose activity is RUNNING") long connectionId);

    @Description("As abort, for one borrow. If that has ended, it refuses, and touches no later borrower.")
    void abortBorrow(@Description("Such as 17.4032, as a bucket's Holders shows it") String borrowId);

    @Description("As cancel, for one borrow. If that has ended, it refuses, and touches no later borrower.")
    void cancelBorrow(@Description("A borrow that is running a statement, such as 17.4032") String borrowId);

    @Description("Shows where the thread that runs a statement is now. Empty if none is running.")
    String stack(@Description("The connection that the statement runs on") long connectionId);

    @Description("Connects once, outside the buckets, and reports the time taken or the error.")
    String testConnection();

    @Description("Tests new credentials, adopts them and flushes. If they fail, the old ones stay.")
    void rotateCredentials(
            @Description("The user to connect as") String user, @Description("That user's password") String password)
            throws Exception;

    @Description("Makes a public key, with which a program can seal one password.")
    String passwordKey() throws Exception;

    @Description("As rotateCredentials, with a password that no log and no onlooker can read.")
    void rotateCredentialsSealed(
            @Description("The database user") String user,
            @Description("The password, encrypted with the latest passwordKey") String sealedPassword)
            throws Exception;
}
