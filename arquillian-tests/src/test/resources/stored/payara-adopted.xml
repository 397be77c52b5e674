<?xml version="1.0" encoding="UTF-8"?>
<!-- What a datasource and its adoption by commit 5002edf added to a stock server's configuration. Users have this stored, so it never changes. -->
<domain>
  <resources>
    <jdbc-connection-pool max-pool-size="16" max-wait-time-in-millis="7000" datasource-classname="org.postgresql.ds.PGSimpleDataSource" steady-pool-size="2" name="Shop-before-bucketpool" res-type="javax.sql.DataSource">
      <property name="User" value="bucketpool"></property>
      <property name="URL" value="${ENV=SHOP_URL}"></property>
      <property name="Password" value="${ENV=SHOP_PASSWORD}"></property>
    </jdbc-connection-pool>
    <jdbc-resource pool-name="Shop-before-bucketpool" jndi-name="before-bucketpool/jdbc/shop"></jdbc-resource>
    <connector-connection-pool resource-adapter-name="bucketpool" max-pool-size="100000" match-connections="false" steady-pool-size="0" name="Shop" connection-definition-name="javax.sql.DataSource">
      <property name="password" value="${ENV=SHOP_PASSWORD}"></property>
      <property name="connectionLimit" value="16"></property>
      <property name="minBuckets" value="1"></property>
      <property name="reclaimDelayMillis" value="300s"></property>
      <property name="bucketSize" value="8"></property>
      <property name="maxPoolSize" value="16"></property>
      <property name="user" value="bucketpool"></property>
      <property name="borrowTimeoutMillis" value="7000"></property>
      <property name="url" value="${ENV=SHOP_URL}"></property>
      <property name="poolName" value="Shop"></property>
    </connector-connection-pool>
    <connector-resource pool-name="Shop" jndi-name="jdbc/shop"></connector-resource>
  </resources>
  <servers>
    <server name="server">
      <resource-ref ref="jdbc/shop"></resource-ref>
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
