<?xml version="1.0" encoding="UTF-8"?>
<!--
  Turns Payara's stock domain.xml into one that stays on this machine, for the demo and the tests. As shipped, Payara
  listens on every interface, looks for a Hazelcast grid and phones home, so this must be applied before the first start.
-->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:param name="http"/>
  <xsl:param name="admin"/>
  <xsl:param name="jmx"/>

  <xsl:template match="@*|node()">
    <xsl:copy><xsl:apply-templates select="@*|node()"/></xsl:copy>
  </xsl:template>

  <xsl:template match="network-listener|iiop-listener|jmx-connector">
    <xsl:copy>
      <xsl:apply-templates select="@*"/>
      <xsl:attribute name="address">127.0.0.1</xsl:attribute>
      <xsl:choose>
        <!-- An instance takes these ports from its own system properties. -->
        <xsl:when test="ancestor::config/@name='default-config'
            and (@name='http-listener-1' or @name='admin-listener' or self::jmx-connector)"/>
        <xsl:when test="@name='http-listener-1'">
          <xsl:attribute name="port"><xsl:value-of select="$http"/></xsl:attribute>
        </xsl:when>
        <xsl:when test="@name='admin-listener'">
          <xsl:attribute name="port"><xsl:value-of select="$admin"/></xsl:attribute>
        </xsl:when>
        <xsl:when test="self::jmx-connector">
          <xsl:attribute name="port"><xsl:value-of select="$jmx"/></xsl:attribute>
        </xsl:when>
        <xsl:otherwise>
          <xsl:attribute name="enabled">false</xsl:attribute>
        </xsl:otherwise>
      </xsl:choose>
      <xsl:apply-templates/>
    </xsl:copy>
  </xsl:template>

  <xsl:template match="hazelcast-config-specific-configuration">
    <hazelcast-config-specific-configuration enabled="false"/>
    <phone-home-runtime-configuration enabled="false"/>
  </xsl:template>

  <!-- Payara's five HTTP threads would never need more than five connections. -->
  <xsl:template match="thread-pool[@name='http-thread-pool']">
    <thread-pool name="http-thread-pool" min-thread-pool-size="32" max-thread-pool-size="32"/>
  </xsl:template>

  <!-- Domains on one host would have the same name in XA. This one's is made from its port. -->
  <xsl:template match="config[@name='server-config']/transaction-service">
    <xsl:copy>
      <xsl:apply-templates select="@*|node()"/>
      <property name="xa-servername" value="domain-{$admin}"/>
    </xsl:copy>
  </xsl:template>

  <xsl:template match="jms-service"/>

  <xsl:template match="availability-service">
    <xsl:copy-of select="."/>
    <jms-service type="DISABLED" default-jms-host="default_JMS_host">
      <jms-host name="default_JMS_host" host="127.0.0.1" lazy-init="false"/>
    </jms-service>
  </xsl:template>

  <xsl:template match="java-config">
    <xsl:copy>
      <xsl:apply-templates select="@*|node()"/>
      <jvm-options>-Djava.rmi.server.hostname=127.0.0.1</jvm-options>
      <jvm-options>-Djava.net.preferIPv4Stack=true</jvm-options>
    </xsl:copy>
  </xsl:template>

  <!-- With this, H2 would open a port of its own. -->
  <xsl:template match="property/@value[contains(., ';AUTO_SERVER=TRUE')]">
    <xsl:attribute name="value"><xsl:value-of select="substring-before(., ';AUTO_SERVER=TRUE')"/></xsl:attribute>
  </xsl:template>
</xsl:stylesheet>
