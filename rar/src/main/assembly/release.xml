<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>release</id>
  <formats>
    <format>zip</format>
  </formats>
  <files>
    <file>
      <source>${project.build.directory}/bucketpool.rar</source>
    </file>
    <file>
      <source>${project.basedir}/../installer/target/bucketpool-install.jar</source>
    </file>
    <file>
      <source>${project.basedir}/../jmx-console/target/bucketpool-console.jar</source>
    </file>
    <file>
      <source>${project.basedir}/../README-release.md</source>
      <destName>README.md</destName>
    </file>
    <file>
      <source>${project.basedir}/../CHANGELOG.md</source>
    </file>
  </files>
  <fileSets>
    <fileSet>
      <directory>${project.basedir}/../installer/src/main/scripts</directory>
      <outputDirectory/>
      <fileMode>0755</fileMode>
    </fileSet>
    <fileSet>
      <directory>${project.basedir}/../docs</directory>
      <outputDirectory>docs</outputDirectory>
    </fileSet>
  </fileSets>
</assembly>
