<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.tadpole</groupId>
    <artifactId>tadpole-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>tadpole-nd4j</artifactId>
  <description>An ND4J backend that runs reductions on Tadpole</description>

  <dependencies>
    <dependency>
      <groupId>org.tadpole</groupId>
      <artifactId>tadpole</artifactId>
      <version>${project.version}</version>
    </dependency>
    <!-- The program brings its own ND4J. -->
    <dependency>
      <groupId>org.nd4j</groupId>
      <artifactId>nd4j-native</artifactId>
      <version>${nd4j.version}</version>
      <scope>provided</scope>
    </dependency>

    <dependency>
      <groupId>org.nd4j</groupId>
      <artifactId>nd4j-native</artifactId>
      <version>${nd4j.version}</version>
      <classifier>linux-x86_64</classifier>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.tadpole</groupId>
      <artifactId>tadpole</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <version>1.7.21</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <environmentVariables>
            <!-- Stock starts a team for the smallest segment op, and spinning ones crawl on a busy machine. -->
            <OMP_WAIT_POLICY>passive</OMP_WAIT_POLICY>
          </environmentVariables>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <manifestEntries>
              <Automatic-Module-Name>org.tadpole.nd4j</Automatic-Module-Name>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
