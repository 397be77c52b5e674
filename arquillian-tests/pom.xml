<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.bucketpool</groupId>
    <artifactId>bucketpool</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>arquillian-tests</artifactId>
  <packaging>pom</packaging>
  <description>The built RAR, installed by its scripts into WildFly and into Payara, over a real PostgreSQL.</description>

  <!-- Each runs the tests in this folder against its server, so that the two can run side by side. -->
  <modules>
    <module>wildfly</module>
    <module>payara</module>
  </modules>

  <properties>
    <checkout>${maven.multiModuleProjectDirectory}</checkout>
    <maven.install.skip>true</maven.install.skip>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.jboss.arquillian</groupId>
        <artifactId>arquillian-bom</artifactId>
        <version>1.10.2.Final</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>io.bucketpool</groupId>
      <artifactId>rar</artifactId>
      <version>${project.version}</version>
      <type>rar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.bucketpool</groupId>
      <artifactId>pool-core</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.bucketpool</groupId>
      <artifactId>servers</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.postgresql</groupId>
      <artifactId>postgresql</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.mariadb.jdbc</groupId>
      <artifactId>mariadb-java-client</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>jakarta.platform</groupId>
      <artifactId>jakarta.jakartaee-api</artifactId>
      <version>10.0.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.hibernate.orm</groupId>
      <artifactId>hibernate-core</artifactId>
      <scope>test</scope>
      <!-- Only its annotations are used. -->
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.jboss.arquillian.junit5</groupId>
      <artifactId>arquillian-junit5-container</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.jboss.arquillian.protocol</groupId>
      <artifactId>arquillian-protocol-servlet-jakarta</artifactId>
      <version>10.0.0.Final</version>
      <scope>test</scope>
    </dependency>
    <!-- It reads heap dumps. -->
    <dependency>
      <groupId>com.squareup.leakcanary</groupId>
      <artifactId>shark-graph</artifactId>
      <version>2.14</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <testSourceDirectory>${checkout}/arquillian-tests/src/test/java</testSourceDirectory>
    <testResources>
      <testResource>
        <directory>${checkout}/arquillian-tests/src/test/resources</directory>
      </testResource>
    </testResources>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <configuration>
            <skipIfEmpty>true</skipIfEmpty>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-failsafe-plugin</artifactId>
          <configuration>
            <redirectTestOutputToFile>true</redirectTestOutputToFile>
            <reportNameSuffix>${server}</reportNameSuffix>
            <systemPropertyVariables>
              <checkout>${checkout}</checkout>
              <release.zip>${checkout}/rar/target/bucketpool-${project.version}.zip</release.zip>
              <server>${server}</server>
            </systemPropertyVariables>
          </configuration>
          <executions>
            <execution>
              <goals>
                <goal>integration-test</goal>
                <goal>verify</goal>
              </goals>
            </execution>
          </executions>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
