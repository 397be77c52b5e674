package io.bucketpool.rar;

import java.io.Serializable;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The settings as the bean properties that a server fills in. They are kept as typed, and checked together later. */
abstract class ConfigProperties implements Serializable {
    private static final long serialVersionUID = 1L;

    private final TreeMap<String, String> values = new TreeMap<>();

    /** The settings that were given, by name. */
    Map<String, String> given() {
        return new TreeMap<>(values);
    }

    /** A server's console sends a field that was left blank as empty text. */
    private void set(String name, @Nullable String value) {
        if (value == null || value.isEmpty()) {
            values.remove(name);
        } else {
            values.put(name, value);
        }
    }

    public @Nullable String getPoolName() {
        return values.get("poolName");
    }

    public void setPoolName(@Nullable String value) {
        set("poolName", value);
    }

    public @Nullable String getUrl() {
        return values.get("url");
    }

    public void setUrl(@Nullable String value) {
        set("url", value);
    }

    public @Nullable String getUser() {
        return values.get("user");
    }

    public void setUser(@Nullable String value) {
        set("user", value);
    }

    public @Nullable String getPassword() {
        return values.get("password");
    }

    public void setPassword(@Nullable String value) {
        set("password", value);
    }

    public @Nullable String getPasswordFile() {
        return values.get("passwordFile");
    }

    public void setPasswordFile(@Nullable String value) {
        set("passwordFile", value);
    }

    public @Nullable String getDriverPath() {
        return values.get("driverPath");
    }

    public void setDriverPath(@Nullable String value) {
        set("driverPath", value);
    }

    public @Nullable String getDriverClass() {
        return values.get("driverClass");
    }

    public void setDriverClass(@Nullable String value) {
        set("driverClass", value);
    }

    public @Nullable String getXaDataSourceClass() {
        return values.get("xaDataSourceClass");
    }

    public void setXaDataSourceClass(@Nullable String value) {
        set("xaDataSourceClass", value);
    }

    public @Nullable String getDriverProperties() {
        return values.get("driverProperties");
    }

    public void setDriverProperties(@Nullable String value) {
        set("driverProperties", value);
    }

    public @Nullable String getAutoCommit() {
        return values.get("autoCommit");
    }

    public void setAutoCommit(@Nullable String value) {
        set("autoCommit", value);
    }

    public @Nullable String getTransactionIsolation() {
        return values.get("transactionIsolation");
    }

    public void setTransactionIsolation(@Nullable String value) {
        set("transactionIsolation", value);
    }

    public @Nullable String getReadOnly() {
        return values.get("readOnly");
    }

    public void setReadOnly(@Nullable String value) {
        set("readOnly", value);
    }

    public @Nullable String getSchema() {
        return values.get("schema");
    }

    public void setSchema(@Nullable String value) {
        set("schema", value);
    }

    public @Nullable String getConnectSql() {
        return values.get("connectSql");
    }

    public void setConnectSql(@Nullable String value) {
        set("connectSql", value);
    }

    public @Nullable String getReturnSql() {
        return values.get("returnSql");
    }

    public void setReturnSql(@Nullable String value) {
        set("returnSql", value);
    }

    public @Nullable String getSessionReset() {
        return values.get("sessionReset");
    }

    public void setSessionReset(@Nullable String value) {
        set("sessionReset", value);
    }

    public @Nullable String getBucketSize() {
        return values.get("bucketSize");
    }

    public void setBucketSize(@Nullable String value) {
        set("bucketSize", value);
    }

    public @Nullable String getBucketCount() {
        return values.get("bucketCount");
    }

    public void setBucketCount(@Nullable String value) {
        set("bucketCount", value);
    }

    public @Nullable String getMaxPoolSize() {
        return values.get("maxPoolSize");
    }

    public void setMaxPoolSize(@Nullable String value) {
        set("maxPoolSize", value);
    }

    public @Nullable String getMinBuckets() {
        return values.get("minBuckets");
    }

    public void setMinBuckets(@Nullable String value) {
        set("minBuckets", value);
    }

    public @Nullable String getConnectionLimit() {
        return values.get("connectionLimit");
    }

    public void setConnectionLimit(@Nullable String value) {
        set("connectionLimit", value);
    }

    public @Nullable String getMaxConcurrentConnects() {
        return values.get("maxConcurrentConnects");
    }

    public void setMaxConcurrentConnects(@Nullable String value) {
        set("maxConcurrentConnects", value);
    }

    public @Nullable String getConnectTimeoutMillis() {
        return values.get("connectTimeoutMillis");
    }

    public void setConnectTimeoutMillis(@Nullable String value) {
        set("connectTimeoutMillis", value);
    }

    public @Nullable String getReclaimThresholdPercent() {
        return values.get("reclaimThresholdPercent");
    }

    public void setReclaimThresholdPercent(@Nullable String value) {
        set("reclaimThresholdPercent", value);
    }

    public @Nullable String getReclaimWindowPercent() {
        return values.get("reclaimWindowPercent");
    }

    public void setReclaimWindowPercent(@Nullable String value) {
        set("reclaimWindowPercent", value);
    }

    public @Nullable String getReclaimDelayMillis() {
        return values.get("reclaimDelayMillis");
    }

    public void setReclaimDelayMillis(@Nullable String value) {
        set("reclaimDelayMillis", value);
    }

    public @Nullable String getSweepIntervalMillis() {
        return values.get("sweepIntervalMillis");
    }

    public void setSweepIntervalMillis(@Nullable String value) {
        set("sweepIntervalMillis", value);
    }

    public @Nullable String getAutoPromote() {
        return values.get("autoPromote");
    }

    public void setAutoPromote(@Nullable String value) {
        set("autoPromote", value);
    }

    public @Nullable String getAutoDefragment() {
        return values.get("autoDefragment");
    }

    public void setAutoDefragment(@Nullable String value) {
        set("autoDefragment", value);
    }

    public @Nullable String getBorrowTimeoutMillis() {
        return values.get("borrowTimeoutMillis");
    }

    public void setBorrowTimeoutMillis(@Nullable String value) {
        set("borrowTimeoutMillis", value);
    }

    public @Nullable String getMaxLifetimeMillis() {
        return values.get("maxLifetimeMillis");
    }

    public void setMaxLifetimeMillis(@Nullable String value) {
        set("maxLifetimeMillis", value);
    }

    public @Nullable String getKeepaliveMillis() {
        return values.get("keepaliveMillis");
    }

    public void setKeepaliveMillis(@Nullable String value) {
        set("keepaliveMillis", value);
    }

    public @Nullable String getValidateAfterIdleMillis() {
        return values.get("validateAfterIdleMillis");
    }

    public void setValidateAfterIdleMillis(@Nullable String value) {
        set("validateAfterIdleMillis", value);
    }

    public @Nullable String getLeakThresholdMillis() {
        return values.get("leakThresholdMillis");
    }

    public void setLeakThresholdMillis(@Nullable String value) {
        set("leakThresholdMillis", value);
    }

    public @Nullable String getCloseGraceMillis() {
        return values.get("closeGraceMillis");
    }

    public void setCloseGraceMillis(@Nullable String value) {
        set("closeGraceMillis", value);
    }

    public @Nullable String getCredentialReference() {
        return values.get("credentialReference");
    }

    public void setCredentialReference(@Nullable String value) {
        set("credentialReference", value);
    }

    public @Nullable String getDriverModule() {
        return values.get("driverModule");
    }

    public void setDriverModule(@Nullable String value) {
        set("driverModule", value);
    }

    public @Nullable String getTuningFile() {
        return values.get("tuningFile");
    }

    public void setTuningFile(@Nullable String value) {
        set("tuningFile", value);
    }

    /** For the scripts: see {@link io.bucketpool.internal.install.ProtectedSettings}. */
    public @Nullable String getProtectedSettings() {
        return values.get("protectedSettings");
    }

    public void setProtectedSettings(@Nullable String value) {
        set("protectedSettings", value);
    }

    /** For the scripts: see {@link TrialPool}. */
    public @Nullable String getPreflight() {
        return values.get("preflight");
    }

    public void setPreflight(@Nullable String value) {
        set("preflight", value);
    }

    public @Nullable String getPasswordSupplier() {
        return values.get("passwordSupplier");
    }

    public void setPasswordSupplier(@Nullable String value) {
        set("passwordSupplier", value);
    }

    public @Nullable String getValidationSql() {
        return values.get("validationSql");
    }

    public void setValidationSql(@Nullable String value) {
        set("validationSql", value);
    }

    public @Nullable String getNodes() {
        return values.get("nodes");
    }

    public void setNodes(@Nullable String value) {
        set("nodes", value);
    }

    public @Nullable String getNodeRole() {
        return values.get("nodeRole");
    }

    public void setNodeRole(@Nullable String value) {
        set("nodeRole", value);
    }

    public @Nullable String getSharedLimit() {
        return values.get("sharedLimit");
    }

    public void setSharedLimit(@Nullable String value) {
        set("sharedLimit", value);
    }

    public @Nullable String getSharedLimitName() {
        return values.get("sharedLimitName");
    }

    public void setSharedLimitName(@Nullable String value) {
        set("sharedLimitName", value);
    }

    public @Nullable String getTransactional() {
        return values.get("transactional");
    }

    public void setTransactional(@Nullable String value) {
        set("transactional", value);
    }

    public @Nullable String getLeakAbortMillis() {
        return values.get("leakAbortMillis");
    }

    public void setLeakAbortMillis(@Nullable String value) {
        set("leakAbortMillis", value);
    }

    public @Nullable String getSilenceTimeoutMillis() {
        return values.get("silenceTimeoutMillis");
    }

    public void setSilenceTimeoutMillis(@Nullable String value) {
        set("silenceTimeoutMillis", value);
    }

    public @Nullable String getMaxReplicaLagMillis() {
        return values.get("maxReplicaLagMillis");
    }

    public void setMaxReplicaLagMillis(@Nullable String value) {
        set("maxReplicaLagMillis", value);
    }

    public @Nullable String getQueryTimeoutMillis() {
        return values.get("queryTimeoutMillis");
    }

    public void setQueryTimeoutMillis(@Nullable String value) {
        set("queryTimeoutMillis", value);
    }

    public @Nullable String getSlowQueryMillis() {
        return values.get("slowQueryMillis");
    }

    public void setSlowQueryMillis(@Nullable String value) {
        set("slowQueryMillis", value);
    }

    public @Nullable String getFailFast() {
        return values.get("failFast");
    }

    public void setFailFast(@Nullable String value) {
        set("failFast", value);
    }

    public @Nullable String getLendingOrder() {
        return values.get("lendingOrder");
    }

    public void setLendingOrder(@Nullable String value) {
        set("lendingOrder", value);
    }
}
