package io.bucketpool.jdbc;

import org.jspecify.annotations.Nullable;

/**
 * The setters of {@link BucketDataSource}, one for each setting. The manual's pages on settings say what each means. A
 * time can be given in milliseconds, or as text such as {@code 30s}.
 *
 * <p>Until the pool starts, a setter only keeps its value, and null takes that back. Afterwards it changes a live
 * setting at once, and throws {@link IllegalArgumentException} for any other, or for a value that is refused.
 */
@SuppressWarnings("exports") // Users need not have the null annotations.
public abstract class DataSourceSetters {
    DataSourceSetters() {}

    abstract void set(String name, @Nullable Object value);

    /** As {@link #setUser}, under the name that Spring and Tomcat use. */
    public final void setUsername(@Nullable String value) {
        setUser(value);
    }

    /** As {@link #setDriverClass}, under the name that Spring and Tomcat use. */
    public final void setDriverClassName(@Nullable String value) {
        setDriverClass(value);
    }

    public final void setPoolName(@Nullable String value) {
        set("poolName", value);
    }

    public final void setUrl(@Nullable String value) {
        set("url", value);
    }

    public final void setUser(@Nullable String value) {
        set("user", value);
    }

    public final void setPassword(@Nullable String value) {
        set("password", value);
    }

    public final void setPasswordFile(@Nullable String value) {
        set("passwordFile", value);
    }

    public final void setCredentialReference(@Nullable String value) {
        set("credentialReference", value);
    }

    public final void setPasswordSupplier(@Nullable String value) {
        set("passwordSupplier", value);
    }

    public final void setDriverPath(@Nullable String value) {
        set("driverPath", value);
    }

    public final void setDriverModule(@Nullable String value) {
        set("driverModule", value);
    }

    public final void setDriverClass(@Nullable String value) {
        set("driverClass", value);
    }

    /** Any value makes the start fail, since only an application server enlists the pool in XA transactions. */
    public final void setXaDataSourceClass(@Nullable String value) {
        set("xaDataSourceClass", value);
    }

    public final void setDriverProperties(@Nullable String value) {
        set("driverProperties", value);
    }

    public final void setAutoCommit(boolean value) {
        set("autoCommit", value);
    }

    public final void setTransactionIsolation(@Nullable String value) {
        set("transactionIsolation", value);
    }

    public final void setReadOnly(boolean value) {
        set("readOnly", value);
    }

    public final void setSchema(@Nullable String value) {
        set("schema", value);
    }

    public final void setConnectSql(@Nullable String value) {
        set("connectSql", value);
    }

    public final void setReturnSql(@Nullable String value) {
        set("returnSql", value);
    }

    public final void setSessionReset(@Nullable String value) {
        set("sessionReset", value);
    }

    public final void setValidationSql(@Nullable String value) {
        set("validationSql", value);
    }

    public final void setNodes(@Nullable String value) {
        set("nodes", value);
    }

    public final void setNodeRole(@Nullable String value) {
        set("nodeRole", value);
    }

    public final void setSharedLimit(int value) {
        set("sharedLimit", value);
    }

    public final void setSharedLimitName(@Nullable String value) {
        set("sharedLimitName", value);
    }

    public final void setTransactional(boolean value) {
        set("transactional", value);
    }

    public final void setTuningFile(@Nullable String value) {
        set("tuningFile", value);
    }

    public final void setBucketSize(int value) {
        set("bucketSize", value);
    }

    public final void setBucketCount(int value) {
        set("bucketCount", value);
    }

    public final void setMaxPoolSize(int value) {
        set("maxPoolSize", value);
    }

    public final void setMinBuckets(int value) {
        set("minBuckets", value);
    }

    public final void setConnectionLimit(int value) {
        set("connectionLimit", value);
    }

    public final void setMaxConcurrentConnects(int value) {
        set("maxConcurrentConnects", value);
    }

    public final void setConnectTimeoutMillis(long value) {
        set("connectTimeoutMillis", value);
    }

    public final void setConnectTimeoutMillis(@Nullable String value) {
        set("connectTimeoutMillis", value);
    }

    public final void setReclaimThresholdPercent(int value) {
        set("reclaimThresholdPercent", value);
    }

    public final void setReclaimWindowPercent(int value) {
        set("reclaimWindowPercent", value);
    }

    public final void setReclaimDelayMillis(long value) {
        set("reclaimDelayMillis", value);
    }

    public final void setReclaimDelayMillis(@Nullable String value) {
        set("reclaimDelayMillis", value);
    }

    public final void setSweepIntervalMillis(long value) {
        set("sweepIntervalMillis", value);
    }

    public final void setSweepIntervalMillis(@Nullable String value) {
        set("sweepIntervalMillis", value);
    }

    public final void setAutoPromote(boolean value) {
        set("autoPromote", value);
    }

    public final void setAutoDefragment(boolean value) {
        set("autoDefragment", value);
    }

    public final void setBorrowTimeoutMillis(long value) {
        set("borrowTimeoutMillis", value);
    }

    public final void setBorrowTimeoutMillis(@Nullable String value) {
        set("borrowTimeoutMillis", value);
    }

    public final void setMaxLifetimeMillis(long value) {
        set("maxLifetimeMillis", value);
    }

    public final void setMaxLifetimeMillis(@Nullable String value) {
        set("maxLifetimeMillis", value);
    }

    public final void setKeepaliveMillis(long value) {
        set("keepaliveMillis", value);
    }

    public final void setKeepaliveMillis(@Nullable String value) {
        set("keepaliveMillis", value);
    }

    public final void setValidateAfterIdleMillis(long value) {
        set("validateAfterIdleMillis", value);
    }

    public final void setValidateAfterIdleMillis(@Nullable String value) {
        set("validateAfterIdleMillis", value);
    }

    public final void setLeakThresholdMillis(long value) {
        set("leakThresholdMillis", value);
    }

    public final void setLeakThresholdMillis(@Nullable String value) {
        set("leakThresholdMillis", value);
    }

    public final void setCloseGraceMillis(long value) {
        set("closeGraceMillis", value);
    }

    public final void setCloseGraceMillis(@Nullable String value) {
        set("closeGraceMillis", value);
    }

    public final void setLeakAbortMillis(long value) {
        set("leakAbortMillis", value);
    }

    public final void setLeakAbortMillis(@Nullable String value) {
        set("leakAbortMillis", value);
    }

    public final void setSilenceTimeoutMillis(long value) {
        set("silenceTimeoutMillis", value);
    }

    public final void setSilenceTimeoutMillis(@Nullable String value) {
        set("silenceTimeoutMillis", value);
    }

    public final void setMaxReplicaLagMillis(long value) {
        set("maxReplicaLagMillis", value);
    }

    public final void setMaxReplicaLagMillis(@Nullable String value) {
        set("maxReplicaLagMillis", value);
    }

    public final void setQueryTimeoutMillis(long value) {
        set("queryTimeoutMillis", value);
    }

    public final void setQueryTimeoutMillis(@Nullable String value) {
        set("queryTimeoutMillis", value);
    }

    public final void setSlowQueryMillis(long value) {
        set("slowQueryMillis", value);
    }

    public final void setSlowQueryMillis(@Nullable String value) {
        set("slowQueryMillis", value);
    }

    public final void setFailFast(boolean value) {
        set("failFast", value);
    }

    public final void setLendingOrder(@Nullable String value) {
        set("lendingOrder", value);
    }
}
