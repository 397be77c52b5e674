package io.bucketpool;

import static io.bucketpool.SettingRule.choice;
import static io.bucketpool.SettingRule.count;
import static io.bucketpool.SettingRule.duration;
import static io.bucketpool.SettingRule.file;
import static io.bucketpool.SettingRule.isolation;
import static io.bucketpool.SettingRule.limits;
import static io.bucketpool.SettingRule.onOff;
import static io.bucketpool.SettingRule.secret;
import static io.bucketpool.SettingRule.text;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * The table of every setting. A live one can be changed while the pool runs, and a fixed one cannot.
 *
 * <p>Validation, the setters of the data source and the adapter, {@code ra.xml}, the metadata for IDEs, the MBean, the
 * tuning file and the reference page all come from here.
 */
// The first line of an entry's text must stand alone, as a tooltip. The rest is for the reference page and the Javadoc.
// A key is stored in users' files, so it never changes. Nothing that chooses a host, a class or SQL may be live.
public enum Setting {
    BUCKET_SIZE("bucketSize", Group.BUCKETS, count(2, 1_024).live("8"), """
            Connections in each bucket: the step by which the pool grows and shrinks.
            A change regroups the open connections. Unless it is given, the top bucket is cut short to fit
            `maxPoolSize`."""),
    BUCKET_COUNT("bucketCount", Group.BUCKETS, count(1, 1_024).live("4"), """
            The most active buckets. Give this or `maxPoolSize`, and the other follows."""),
    MAX_POOL_SIZE("maxPoolSize", Group.BUCKETS, count(1, 65_536).live("32"), """
            The most connections in active buckets. It is rounded up to whole buckets only if `bucketSize` is given.
            The log warns of that, unless `connectionLimit` is set."""),
    MIN_BUCKETS("minBuckets", Group.BUCKETS, count(0, 1_024).live("1"), """
            Active buckets that are kept open however idle the pool is. At most `bucketCount`."""),
    CONNECTION_LIMIT("connectionLimit", Group.BUCKETS, count(0, 65_536).live("0"), """
            A hard ceiling on all connections open, opening or closing. 0 is none.
            Only a few brief connections of the pool's own go beyond it."""),

    RECLAIM_THRESHOLD_PERCENT(
            "reclaimThresholdPercent", Group.SHRINKING, count(0, 100).live("20"), """
            A bucket with less than this share of its connections in use may be reclaimed. 0 takes only unused ones."""),
    RECLAIM_WINDOW_PERCENT(
            "reclaimWindowPercent", Group.SHRINKING, count(1, 100).live("20"), """
            The share of the buckets, from the top, that one sweep may reclaim."""),
    RECLAIM_DELAY_MILLIS("reclaimDelayMillis", Group.SHRINKING, duration(0).live("1m"), """
            How long a bucket must be quiet to be reclaimed, and a connection borrowed to be long-held.
            Keep it above the gaps between your waves of traffic."""),
    SWEEP_INTERVAL_MILLIS("sweepIntervalMillis", Group.SHRINKING, duration(1).live("1s"), """
            The time between sweeps."""),
    AUTO_PROMOTE("autoPromote", Group.SHRINKING, onOff().live("true"), """
            Whether sweeps move buckets with long-held connections down past unused ones."""),
    AUTO_DEFRAGMENT("autoDefragment", Group.SHRINKING, onOff().live("true"), """
            Whether sweeps move long-held connections to low buckets."""),

    BORROW_TIMEOUT_MILLIS("borrowTimeoutMillis", Group.BORROWING, duration(0).live("30s"), """
            The longest that a borrow takes, validation included. 0 fails at once if every connection is lent.
            With 0, a borrow still waits for a connect or a check, as long as a connect may take. A change governs the
            borrows that start afterwards."""),
    CONNECT_TIMEOUT_MILLIS("connectTimeoutMillis", Group.BORROWING, duration(0).live("0"), """
            How long a connect may take before it has failed. 0 is the borrow timeout, or 30 s if that is 0 too."""),
    MAX_CONCURRENT_CONNECTS(
            "maxConcurrentConnects", Group.BORROWING, count(1, 1_024).live("64"), """
            The most connects under way at once. Lower it if logins are costly for your database.
            Where a wrong password can lock the account, logins also take turns."""),
    FAIL_FAST("failFast", Group.BORROWING, onOff().live("false"), """
            Whether a borrow fails at once while connects are failing and nothing is open.
            The pool goes on trying to connect."""),
    LENDING_ORDER("lendingOrder", Group.BORROWING, choice("roundRobin", "warm").live("roundRobin"), """
            Whether a bucket lends its connections in turn, or the one returned last.
            With `warm`, a lightly used pool keeps to few sessions, which is a little faster. The others go idle,
            and are checked before they are next lent."""),
    CLOSE_GRACE_MILLIS("closeGraceMillis", Group.BORROWING, duration(0).live("10s"), """
            How long closing the pool waits for borrowers, before their work is rolled back and aborted."""),

    ISOLATE_CALLERS("isolateCallers", Group.CALLERS, onOff().live("true"), """
            Whether slow callers are kept from taking the last connections from quick ones.
            With `false`, waiters are served in the order of their arrival, but nested borrows still go first, and
            `callerLimits` still holds."""),
    CALLER_LIMITS("callerLimits", Group.CALLERS, limits().live("none"), """
            The most connections for the borrows made under a package, class or method.
            `com.shop.ReportResource:4;com.shop.batch:2` gives two limits, and there can be up to 64. A nested borrow
            passes them."""),
    MAX_WAITERS("maxWaiters", Group.CALLERS, count(0, 1_000_000).live("0"), """
            Past this many waiters, the newest of the caller that burdens the pool most is refused at once. 0 is none.
            A borrower for whom a connection is being opened does not count, and a nested one is never refused."""),

    MAX_LIFETIME_MILLIS("maxLifetimeMillis", Group.HEALTH, duration(0).live("30m"), """
            The age by which a connection is replaced, once idle. 0 is never.
            Keep it under any limit of the database or a firewall. Less than 1 s acts as 1 s, with a warning."""),
    KEEPALIVE_MILLIS("keepaliveMillis", Group.HEALTH, duration(0).live("2m"), """
            An idle connection is checked at least this often, to within a second. 0 is never."""),
    VALIDATE_AFTER_IDLE_MILLIS(
            "validateAfterIdleMillis", Group.HEALTH, duration(0).live("500ms"), """
            A connection idle for this long is checked before it is lent. 0 checks at every borrow."""),
    LEAK_THRESHOLD_MILLIS("leakThresholdMillis", Group.HEALTH, duration(0).live("0"), """
            A connection held for this long and not at work is reported once, with where it was borrowed. 0 is off.
            One is at work while it runs a statement, and for a second after any call. Each borrow then records a
            stack trace."""),
    LEAK_ABORT_MILLIS("leakAbortMillis", Group.HEALTH, duration(0).live("0"), """
            A borrowed connection that gets no call for this long is aborted, and its work is rolled back. 0 is off.
            It spares one that is committing or holds a prepared XA branch, and one that was unwrapped, since the
            pool cannot see a long `COPY` on it."""),
    VALIDATION_SQL("validationSql", Group.HEALTH, text().unset("none"), """
            Checks an idle connection, in place of `Connection.isValid`. It passes unless it fails or hangs.
            It also runs at each connect, so that a mistake in it shows at once."""),

    QUERY_TIMEOUT_MILLIS("queryTimeoutMillis", Group.STATEMENTS, duration(0).live("0"), """
            The timeout of each statement that sets none, from its next run. 0 is none.
            Drivers count in seconds, so it is rounded up, with a warning."""),
    SLOW_QUERY_MILLIS("slowQueryMillis", Group.STATEMENTS, duration(0).live("0"), """
            A statement whose `execute` takes this long is logged when it ends, and the worst are listed. 0 is off."""),
    SILENCE_TIMEOUT_MILLIS("silenceTimeoutMillis", Group.STATEMENTS, duration(0).live("1m"), """
            A call is ended when the database has been out of reach for this long. 0 is never.
            A slow query on a sound network is never ended."""),

    POOL_NAME("poolName", Group.POOL, text().unset("required"), """
            The pool's name in MBeans, logs and errors. It is unique in the JVM, and has at most 256 characters.
            A data source that is made with setters is named `bucketpool` unless this is given."""),
    TUNING_FILE(
            "tuningFile",
            Group.POOL,
            file().unset("in a server, `bucketpool/NAME.properties` in its data folder"),
            """
            Where saved settings are kept. Without one, saving is refused.
            It may be a symbolic link, even to a file that does not exist yet, and a save keeps its permissions.
            A pool with nodes keeps what it knows of them beside it, in a file that ends in `.nodes`."""),
    HISTORY_FILE("historyFile", Group.POOL, file().unset("in a server, `NAME.history` beside the tuning file"), """
            Where the history of the last week outlasts a restart. Without one, it is kept in memory.
            Each pool needs its own. The pool also makes an empty file beside it, which ends in `.lock`."""),

    URL("url", Group.DRIVER, text().unset("required"), """
            The JDBC URL."""),
    DRIVER_MODULE("driverModule", Group.DRIVER, text().unset("none"), """
            On WildFly, the server module that holds the driver."""),
    DRIVER_PATH("driverPath", Group.DRIVER, file().unset("the class path"), """
            A driver jar, or a folder of jars, instead of `driverModule`.
            The jars see only each other and the JDK, so put the driver's dependencies in the same folder. Pools with
            the same path share one copy."""),
    DRIVER_CLASS("driverClass", Group.DRIVER, text().unset("found from `url`"), """
            The `java.sql.Driver`, for a driver that does not announce itself. Not used with `xaDataSourceClass`."""),
    DRIVER_PROPERTIES("driverProperties", Group.DRIVER, secret().unset("none"), """
            Properties for the driver, as `name=value`, separated by `;` or by line breaks.
            Write `\\;` for a semicolon in a value. Any other backslash stands for itself. For a value with line breaks
            or outer spaces write `name:"value"`, in which `\\n`, `\\r`, `\\t`, `\\"` and `\\\\` are escapes. A name that the
            driver knows may be in any case. The settings `user` and `password` win over entries of those names."""),

    USER("user", Group.LOGIN, text().unset("none"), """
            The database user."""),
    PASSWORD("password", Group.LOGIN, secret().unset("none"), """
            The password, exactly as given."""),
    PASSWORD_FILE("passwordFile", Group.LOGIN, file().unset("none"), """
            A UTF-8 file that holds the password, instead of `password`.
            It is read at each connect, and line breaks at its end are dropped."""),
    CREDENTIAL_REFERENCE("credentialReference", Group.LOGIN, text().unset("none"), """
            On WildFly, `STORE/ALIAS` of the password in a credential store, instead of `password`.
            It is read at each connect."""),
    PASSWORD_SUPPLIER("passwordSupplier", Group.LOGIN, text().unset("none"), """
            The class of a `Supplier<String>` that is asked for the password at each connect, instead of `password`.
            It is public, has a constructor without arguments, and is looked for beside the driver and then beside the
            pool. In the `Properties` of a `BucketDataSource`, the value may be the `Supplier` itself."""),

    AUTO_COMMIT("autoCommit", Group.TRANSACTIONS, onOff().unset("the driver's"), """
            Whether connections are lent under autocommit. The pool's own SQL always runs under it."""),
    TRANSACTION_ISOLATION(
            "transactionIsolation", Group.TRANSACTIONS, isolation().unset("the driver's"), """
            The isolation with which connections are lent.
            Lower case, spaces, a `TRANSACTION_` prefix and JDBC's numbers are accepted. It is read back, and the
            connect fails if the driver has ignored it."""),
    READ_ONLY("readOnly", Group.TRANSACTIONS, onOff().unset("the driver's"), """
            With `true`, writes are refused, under autocommit too."""),
    TRANSACTIONAL("transactional", Group.TRANSACTIONS, onOff().fixed("true"), """
            With `false`, a server never enlists the pool in its transactions, and the application commits for itself.
            That is refused together with `xaDataSourceClass`."""),
    XA_DATA_SOURCE_CLASS("xaDataSourceClass", Group.TRANSACTIONS, text().unset("none"), """
            The driver's `javax.sql.XADataSource`, from which all connections then come.
            One of `connectionLimit` is kept for recovery. It needs an application server: a `BucketDataSource`
            refuses it, since nothing would enlist the pool."""),

    SCHEMA("schema", Group.SESSIONS, text().unset("the driver's"), """
            Passed to `Connection.setSchema`, so its case matters.
            On MariaDB and MySQL it chooses the database, and on SQL Server it must be the user's default schema.
            It is read back, and the connect fails if the driver has ignored it."""),
    CONNECT_SQL("connectSql", Group.SESSIONS, text().unset("none"), """
            Runs on each new connection, and again after each reset of its session.
            It runs after `schema` and `transactionIsolation` are set, and before `readOnly`. If it fails or takes
            too long, the connect has failed."""),
    SESSION_RESET(
            "sessionReset", Group.SESSIONS, choice("auto", "always", "never").fixed("auto"), """
            Which sessions are made as new on return.
            `auto` resets one that the borrower may have changed, `always` resets every one that was used, and
            `never` leaves what SQL has set."""),
    RETURN_SQL("returnSql", Group.SESSIONS, text().unset("none"), """
            Runs after the rollback, each time a used connection is returned. If it fails, the connection is replaced.
            Afterwards the pool restores `schema`, `transactionIsolation`, `readOnly` and the client info, such as
            PostgreSQL's `ApplicationName`. If it may change the session, `connectSql` runs again too."""),

    NODES("nodes", Group.CLUSTER, text().unset("none"), """
            The servers of a cluster, such as `db1:5432, db2:5432`. Each takes the place of `{node}` in `url`.
            There can be up to 64, separated by commas or spaces."""),
    NODES_FILE("nodesFile", Group.CLUSTER, file().unset("none"), """
            A file that lists the nodes, instead of `nodes`. A change to it takes effect while the pool runs.
            Line breaks separate them too, and `#` begins a comment."""),
    NODE_ROLE(
            "nodeRole",
            Group.CLUSTER,
            choice("auto", "primary", "replica", "any").fixed("auto"),
            """
            Which of the nodes serve.
            `auto` is the true primary or all of a set of equals, and the replicas too with `readOnly=true`. `primary`
            is one node that takes writes. `replica` is the replicas that keep up, or the primary while there is none.
            `any` is every healthy node."""),
    MAX_REPLICA_LAG_MILLIS("maxReplicaLagMillis", Group.CLUSTER, duration(0).live("30s"), """
            A replica that is known to be further behind does not serve. 0 is no limit."""),

    SHARED_LIMIT("sharedLimit", Group.FLEET, count(0, 10_000).live("0"), """
            The most connections of all pools of one `sharedLimitName` on a database, together. 0 is none."""),
    SHARED_LIMIT_NAME("sharedLimitName", Group.FLEET, text().unset("`poolName`"), """
            Pools with the same name here share one `sharedLimit` on a database.
            The default has no number added to tell two pools apart.""");

    /** The headings under which settings are shown, in their order. */
    public enum Group {
        BUCKETS,
        SHRINKING,
        BORROWING,
        CALLERS,
        HEALTH,
        STATEMENTS,
        POOL,
        DRIVER,
        LOGIN,
        TRANSACTIONS,
        SESSIONS,
        CLUSTER,
        FLEET
    }

    private static final List<Setting> LIVE =
            Arrays.stream(values()).filter(Setting::isLive).toList();

    @SuppressWarnings("ImmutableEnumChecker") // Its list is unmodifiable, and its function has no state.
    final SettingRule rule;

    private final String key;
    private final Group group;
    private final String words;

    Setting(String key, Group group, SettingRule rule, String words) {
        this.key = key;
        this.group = group;
        this.rule = rule;
        this.words = words;
    }

    /** Those that can be changed while the pool runs. */
    public static List<Setting> live() {
        return LIVE;
    }

    /** The setting that has this {@link #key}. */
    public static Optional<Setting> named(String key) {
        return Arrays.stream(values())
                .filter(setting -> setting.key.equals(key))
                .findAny();
    }

    /** The setting's name, such as {@code bucketSize}. */
    public String key() {
        return key;
    }

    /** The name as in a setter or an MBean's attribute, such as {@code BucketSize}. */
    public String capitalizedKey() {
        return Character.toUpperCase(key.charAt(0)) + key.substring(1);
    }

    public Group group() {
        return group;
    }

    public SettingKind kind() {
        return rule.kind();
    }

    /** Whether it can be changed while the pool runs. */
    public boolean isLive() {
        return rule.isLive();
    }

    /** Its type in a setter or an MBean: {@code int}, {@code long}, {@code boolean} or {@code String}. */
    public Class<?> type() {
        return rule.kind().type;
    }

    /** The words that a switch or a choice takes. None for another kind. */
    public List<String> choices() {
        return rule.choices();
    }

    /** The values that it takes, in words. */
    public String allowed() {
        return rule.allowed();
    }

    /** What it does, in a line of plain text. */
    public String description() {
        return words.lines().findFirst().orElseThrow().replace("`", "");
    }

    /** All that the reference page says of it, in Markdown. */
    public String documentation() {
        return words.replace('\n', ' ');
    }

    /** Its value when none is given. Every live setting has one. */
    public Optional<Object> defaultValue() {
        return isLive() || !rule.initial().isEmpty() ? Optional.of(parse(rule.initial())) : Optional.empty();
    }

    /**
     * Reads a value: a {@link java.nio.file.Path} for a file, and otherwise one of its {@link #type}.
     *
     * @throws IllegalArgumentException naming the setting, the value and what is allowed
     */
    public Object parse(String text) {
        return rule.parse(key, text);
    }
}
