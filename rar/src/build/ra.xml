<?xml version="1.0" encoding="UTF-8"?>
<connector xmlns="https://jakarta.ee/xml/ns/jakartaee" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="https://jakarta.ee/xml/ns/jakartaee https://jakarta.ee/xml/ns/jakartaee/connector_2_1.xsd"
    version="2.1" metadata-complete="true">
  <description>A connection pool that grows and shrinks a bucket at a time.</description>
  <display-name>Bucketpool</display-name>
  <vendor-name>Bucketpool</vendor-name>
  <eis-type>JDBC database</eis-type>
  <resourceadapter>
    <resourceadapter-class>io.bucketpool.rar.BucketResourceAdapter</resourceadapter-class>
    <outbound-resourceadapter>
      <connection-definition>
        <managedconnectionfactory-class>io.bucketpool.rar.BucketManagedConnectionFactory</managedconnectionfactory-class>
        <!-- GenerateConfigProperties lists the settings here. Each is text with no default: the pool has the
             defaults, and explains what it refuses. -->
        <config-property/>
        <connectionfactory-interface>javax.sql.DataSource</connectionfactory-interface>
        <connectionfactory-impl-class>io.bucketpool.rar.ManagedDataSource</connectionfactory-impl-class>
        <connection-interface>java.sql.Connection</connection-interface>
        <connection-impl-class>io.bucketpool.jdbc.internal.handle.MovableHandle</connection-impl-class>
      </connection-definition>
      <transaction-support>XATransaction</transaction-support>
      <reauthentication-support>false</reauthentication-support>
    </outbound-resourceadapter>
  </resourceadapter>
</connector>
