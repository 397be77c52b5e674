<?xml version="1.0" encoding="UTF-8"?>
<!-- What a datasource and its adoption by commit 5002edf added to a stock server's configuration. Users have this stored, so it never changes. -->
<server>
    <extensions/>
    <system-properties>
        <property name="bucketpool-Shop.replaced" value="enabled="/>
    </system-properties>
    <profile>
        <subsystem xmlns="urn:jboss:domain:datasources:7.2">
            <datasources>
                <datasource jndi-name="java:/jdbc/shop" pool-name="Shop" enabled="false">
                    <connection-url>${env.SHOP_URL}</connection-url>
                    <driver>postgresql</driver>
                    <pool>
                        <min-pool-size>2</min-pool-size>
                        <max-pool-size>16</max-pool-size>
                        <prefill>true</prefill>
                    </pool>
                    <security user-name="bucketpool" password="${env.SHOP_PASSWORD}"/>
                    <timeout>
                        <blocking-timeout-millis>7000</blocking-timeout-millis>
                    </timeout>
                </datasource>
                <drivers>
                    <driver name="postgresql" module="org.postgresql.jdbc"/>
                </drivers>
            </datasources>
        </subsystem>
        <subsystem xmlns="urn:jboss:domain:resource-adapters:7.1">
            <resource-adapters>
                <resource-adapter id="bucketpool-Shop">
                    <archive>
                        bucketpool.rar
                    </archive>
                    <transaction-support>XATransaction</transaction-support>
                    <connection-definitions>
                        <connection-definition class-name="io.bucketpool.rar.BucketManagedConnectionFactory" jndi-name="java:/jdbc/shop" tracking="false" pool-name="bucketpool-Shop-79506">
                            <config-property name="borrowTimeoutMillis">7000</config-property>
                            <config-property name="bucketSize">8</config-property>
                            <config-property name="connectionLimit">16</config-property>
                            <config-property name="driverModule">org.postgresql.jdbc</config-property>
                            <config-property name="maxPoolSize">16</config-property>
                            <config-property name="minBuckets">1</config-property>
                            <config-property name="password">${env.SHOP_PASSWORD}</config-property>
                            <config-property name="poolName">Shop</config-property>
                            <config-property name="url">${env.SHOP_URL}</config-property>
                            <config-property name="user">bucketpool</config-property>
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
