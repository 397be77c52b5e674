<?xml version="1.0" encoding="UTF-8"?>
<!-- A user's project that provisions a WildFly with a pool, as docs/wildfly.md describes. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>org.example</groupId>
  <artifactId>shop</artifactId>
  <version>1</version>
  <packaging>war</packaging>

  <!-- One of WildFly's jars is only in JBoss's own repository. The test puts the distribution's copy here. -->
  <repositories>
    <repository>
      <id>from-the-distribution</id>
      <url>${project.baseUri}repository</url>
    </repository>
  </repositories>

  <build>
    <finalName>shop</finalName>
    <plugins>
      <plugin>
        <groupId>org.wildfly.plugins</groupId>
        <artifactId>wildfly-maven-plugin</artifactId>
        <version>6.0.1.Final</version>
        <configuration>
          <feature-packs>
            <feature-pack>
              <location>org.wildfly:wildfly-galleon-pack:39.0.1.Final</location>
            </feature-pack>
          </feature-packs>
          <layers>
            <layer>jaxrs-server</layer>
            <layer>resource-adapters</layer>
          </layers>
          <extra-server-content-dirs>
            <dir>extra</dir>
          </extra-server-content-dirs>
          <packaging-scripts>
            <packaging-script>
              <scripts>
                <script>bucketpool.cli</script>
              </scripts>
              <resolve-expressions>false</resolve-expressions>
            </packaging-script>
          </packaging-scripts>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
