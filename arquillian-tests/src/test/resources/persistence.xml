<?xml version="1.0" encoding="UTF-8"?>
<!-- No provider is named, so each server uses its own: Hibernate on WildFly, EclipseLink on Payara. -->
<persistence xmlns="https://jakarta.ee/xml/ns/persistence" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="https://jakarta.ee/xml/ns/persistence https://jakarta.ee/xml/ns/persistence/persistence_3_0.xsd"
    version="3.0">
  <persistence-unit name="east">
    <jta-data-source>jdbc/east</jta-data-source>
    <class>io.bucketpool.it.app.Note</class>
    <shared-cache-mode>NONE</shared-cache-mode>
  </persistence-unit>
</persistence>
