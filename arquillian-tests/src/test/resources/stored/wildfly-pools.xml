<?xml version="1.0" encoding="UTF-8"?>
<!-- What the installer of commit 3e06b03 added to a stock server's configuration. Users have this stored, so it never changes. -->
<server>
    <profile>
        <subsystem xmlns="urn:jboss:domain:resource-adapters:7.1">
            <resource-adapters>
                <resource-adapter id="bucketpool-orders">
                    <archive>
                        bucketpool.rar
                    </archive>
                    <transaction-support>XATransaction</transaction-support>
                    <connection-definitions>
                        <connection-definition class-name="io.bucketpool.rar.BucketManagedConnectionFactory" jndi-name="java:/jdbc/shop-orders" tracking="false" pool-name="bucketpool-orders-40739">
                            <config-property name="autoCommit">true</config-property>
                            <config-property name="autoDefragment">false</config-property>
                            <config-property name="autoPromote">false</config-property>
                            <config-property name="borrowTimeoutMillis">45000</config-property>
                            <config-property name="bucketSize">3</config-property>
                            <config-property name="closeGraceMillis">3000</config-property>
                            <config-property name="connectSql">SET lock_timeout TO 5000</config-property>
                            <config-property name="connectTimeoutMillis">40000</config-property>
                            <config-property name="connectionLimit">15</config-property>
                            <config-property name="driverClass">org.postgresql.Driver</config-property>
                            <config-property name="driverPath">${env.SHOP_DRIVER}</config-property>
                            <config-property name="driverProperties">ApplicationName=Zürich</config-property>
                            <config-property name="keepaliveMillis">60000</config-property>
                            <config-property name="leakThresholdMillis">120000</config-property>
                            <config-property name="maxConcurrentConnects">5</config-property>
                            <config-property name="maxLifetimeMillis">600000</config-property>
                            <config-property name="maxPoolSize">12</config-property>
                            <config-property name="minBuckets">2</config-property>
                            <config-property name="password">${env.SHOP_PASSWORD}</config-property>
                            <config-property name="poolName">orders</config-property>
                            <config-property name="readOnly">false</config-property>
                            <config-property name="reclaimDelayMillis">90000</config-property>
                            <config-property name="reclaimThresholdPercent">30</config-property>
                            <config-property name="reclaimWindowPercent">50</config-property>
                            <config-property name="returnSql">RESET application_name</config-property>
                            <config-property name="schema">public</config-property>
                            <config-property name="sweepIntervalMillis">2000</config-property>
                            <config-property name="transactionIsolation">repeatable read</config-property>
                            <config-property name="url">${env.SHOP_URL}</config-property>
                            <config-property name="user">bucketpool</config-property>
                            <config-property name="validateAfterIdleMillis">250</config-property>
                            <xa-pool>
                                <min-pool-size>0</min-pool-size>
                                <max-pool-size>100000</max-pool-size>
                            </xa-pool>
                            <recovery>
                                <recover-credential user-name="bucketpool-recovery" password="unused"/>
                            </recovery>
                        </connection-definition>
                    </connection-definitions>
                </resource-adapter>
                <resource-adapter id="bucketpool-ledger">
                    <archive>
                        bucketpool.rar
                    </archive>
                    <transaction-support>XATransaction</transaction-support>
                    <connection-definitions>
                        <connection-definition class-name="io.bucketpool.rar.BucketManagedConnectionFactory" jndi-name="java:/jdbc/ledger" tracking="false" pool-name="bucketpool-ledger-40739">
                            <config-property name="bucketCount">5</config-property>
                            <config-property name="bucketSize">2</config-property>
                            <config-property name="driverPath">${env.SHOP_DRIVER}</config-property>
                            <config-property name="passwordFile">${env.SHOP_PASSWORD_FILE}</config-property>
                            <config-property name="poolName">ledger</config-property>
                            <config-property name="url">${env.SHOP_URL}</config-property>
                            <config-property name="user">bucketpool</config-property>
                            <config-property name="xaDataSourceClass">org.postgresql.xa.PGXADataSource</config-property>
                            <xa-pool>
                                <min-pool-size>0</min-pool-size>
                                <max-pool-size>100000</max-pool-size>
                            </xa-pool>
                            <recovery>
                                <recover-credential user-name="bucketpool-recovery" password="unused"/>
                            </recovery>
                        </connection-definition>
                    </connection-definitions>
                </resource-adapter>
            </resource-adapters>
        </subsystem>
    </profile>
</server>
