<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.tadpole</groupId>
    <artifactId>tadpole-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>tadpole-spark</artifactId>
  <description>Reductions of an array whose blocks are spread over a Spark cluster</description>

  <properties>
    <spark.version>3.5.10</spark.version>
    <!-- What Spark needs opened on Java 17. The tests' executors get the same. -->
    <argLine>--add-opens=java.base/sun.nio.ch=ALL-UNNAMED --add-opens=java.base/java.nio=ALL-UNNAMED --add-opens=java.base/java.lang=ALL-UNNAMED --add-opens=java.base/java.lang.invoke=ALL-UNNAMED --add-opens=java.base/java.util=ALL-UNNAMED</argLine>
    <needs.mllib>**/ColStatsRace.java</needs.mllib>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.tadpole</groupId>
      <artifactId>tadpole</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-core_2.12</artifactId>
      <version>${spark.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.tadpole</groupId>
      <artifactId>tadpole</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <compilerArgs combine.children="append">
            <!-- Spark's jars name others that are not there, and carry an annotation processor. -->
            <arg>-Xlint:-path</arg>
            <arg>-proc:none</arg>
          </compilerArgs>
          <testExcludes>
            <exclude>${needs.mllib}</exclude>
          </testExcludes>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <environmentVariables>
            <SPARK_LOCAL_IP>127.0.0.1</SPARK_LOCAL_IP>
            <SPARK_LOCAL_HOSTNAME>127.0.0.1</SPARK_LOCAL_HOSTNAME>
          </environmentVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- mvn -q -f java/pom.xml -pl tadpole-spark -am -Pcolstats -DskipTests package -->
    <profile>
      <id>colstats</id>
      <properties>
        <needs.mllib>nothing</needs.mllib>
        <data>/usr/share/datasets/fashion-mnist</data>
      </properties>
      <dependencies>
        <dependency>
          <groupId>org.apache.spark</groupId>
          <artifactId>spark-mllib_2.12</artifactId>
          <version>${spark.version}</version>
          <scope>test</scope>
        </dependency>
        <!-- MLlib would otherwise bring a release that is too old for Spark's logger. -->
        <dependency>
          <groupId>org.slf4j</groupId>
          <artifactId>slf4j-api</artifactId>
          <version>2.0.7</version>
          <scope>test</scope>
        </dependency>
      </dependencies>
      <build>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
            <executions>
              <execution>
                <phase>package</phase>
                <goals>
                  <goal>exec</goal>
                </goals>
                <configuration>
                  <executable>${java.home}/bin/java</executable>
                  <classpathScope>test</classpathScope>
                  <environmentVariables>
                    <SPARK_LOCAL_IP>127.0.0.1</SPARK_LOCAL_IP>
                    <SPARK_LOCAL_HOSTNAME>127.0.0.1</SPARK_LOCAL_HOSTNAME>
                  </environmentVariables>
                  <commandlineArgs>${argLine} -cp %classpath org.tadpole.spark.ColStatsRace ${data}</commandlineArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
