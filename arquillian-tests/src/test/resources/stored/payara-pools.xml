<?xml version="1.0" encoding="UTF-8"?>
<!-- What the installer of commit 3e06b03 added to a stock server's configuration. Users have this stored, so it never changes. -->
<domain>
  <resources>
    <connector-connection-pool resource-adapter-name="bucketpool" max-pool-size="100000" match-connections="false" steady-pool-size="0" name="orders" connection-definition-name="javax.sql.DataSource">
      <property name="connectSql" value="SET lock_timeout TO 5000"></property>
      <property name="schema" value="public"></property>
      <property name="driverPath" value="${ENV=SHOP_DRIVER}"></property>
      <property name="maxLifetimeMillis" value="600000"></property>
      <property name="validateAfterIdleMillis" value="250"></property>
      <property name="reclaimWindowPercent" value="50"></property>
      <property name="password" value="${ENV=SHOP_PASSWORD}"></property>
      <property name="driverClass" value="org.postgresql.Driver"></property>
      <property name="autoDefragment" value="false"></property>
      <property name="keepaliveMillis" value="60000"></property>
      <property name="maxConcurrentConnects" value="5"></property>
      <property name="autoCommit" value="true"></property>
      <property name="bucketSize" value="3"></property>
      <property name="borrowTimeoutMillis" value="45000"></property>
      <property name="poolName" value="orders"></property>
      <property name="driverProperties" value="ApplicationName=Zürich"></property>
      <property name="transactionIsolation" value="repeatable read"></property>
      <property name="minBuckets" value="2"></property>
      <property name="closeGraceMillis" value="3000"></property>
      <property name="readOnly" value="false"></property>
      <property name="url" value="${ENV=SHOP_URL}"></property>
      <property name="connectionLimit" value="15"></property>
      <property name="reclaimThresholdPercent" value="30"></property>
      <property name="autoPromote" value="false"></property>
      <property name="leakThresholdMillis" value="120000"></property>
      <property name="sweepIntervalMillis" value="2000"></property>
      <property name="connectTimeoutMillis" value="40000"></property>
      <property name="reclaimDelayMillis" value="90000"></property>
      <property name="maxPoolSize" value="12"></property>
      <property name="returnSql" value="RESET application_name"></property>
      <property name="user" value="bucketpool"></property>
    </connector-connection-pool>
    <connector-connection-pool resource-adapter-name="bucketpool" max-pool-size="100000" match-connections="false" steady-pool-size="0" name="ledger" connection-definition-name="javax.sql.DataSource">
      <property name="passwordFile" value="${ENV=SHOP_PASSWORD_FILE}"></property>
      <property name="driverPath" value="${ENV=SHOP_DRIVER}"></property>
      <property name="bucketCount" value="5"></property>
      <property name="bucketSize" value="2"></property>
      <property name="user" value="bucketpool"></property>
      <property name="url" value="${ENV=SHOP_URL}"></property>
      <property name="poolName" value="ledger"></property>
      <property name="xaDataSourceClass" value="org.postgresql.xa.PGXADataSource"></property>
    </connector-connection-pool>
    <connector-resource pool-name="orders" jndi-name="jdbc/shop-orders"></connector-resource>
    <connector-resource pool-name="ledger" jndi-name="jdbc/ledger"></connector-resource>
  </resources>
  <servers>
    <server name="server">
      <resource-ref ref="jdbc/shop-orders"></resource-ref>
      <resource-ref ref="jdbc/ledger"></resource-ref>
    </server>
  </servers>
  <configs>
    <config name="server-config">
      <transaction-service automatic-recovery="true">
        <property name="pending-txn-cleanup-interval" value="60"></property>
      </transaction-service>
    </config>
  </configs>
</domain>
