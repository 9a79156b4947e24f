<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>org.tadpole</groupId>
  <artifactId>tadpole-parent</artifactId>
  <version>0.1.0</version>
  <packaging>pom</packaging>
  <description>A tensor reduction engine</description>

  <modules>
    <module>tadpole</module>
    <module>tadpole-nd4j</module>
    <module>tadpole-spark</module>
    <module>benchmarks</module>
  </modules>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>11</maven.compiler.release>
    <nd4j.version>1.0.0-M2.1</nd4j.version>
    <!-- The repository, as each module sees it. -->
    <tadpole.root>${project.basedir}/../..</tadpole.root>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.junit</groupId>
        <artifactId>junit-bom</artifactId>
        <version>5.11.4</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.13.0</version>
          <configuration>
            <compilerArgs>
              <arg>-Xlint:all</arg>
              <arg>-Werror</arg>
            </compilerArgs>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.3.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.5.2</version>
          <configuration>
            <!-- The default leaves out nested classes, such as RaggedTest.OnHost. -->
            <includes>
              <include>**/*Test.java</include>
              <include>**/*Test$On*.java</include>
            </includes>
            <excludes>
              <exclude/>
            </excludes>
            <systemPropertyVariables>
              <tadpole.root>${tadpole.root}</tadpole.root>
              <tadpole.version>${project.version}</tadpole.version>
            </systemPropertyVariables>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.4.2</version>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.1.3</version>
        </plugin>
        <plugin>
          <groupId>org.codehaus.mojo</groupId>
          <artifactId>exec-maven-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
      </plugins>
    </pluginManagement>
    <plugins>
      <!-- mvn -f java/pom.xml -N spotless:check, or spotless:apply -->
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <version>2.43.0</version>
        <inherited>false</inherited>
        <configuration>
          <baseDir>${project.basedir}/..</baseDir>
          <java>
            <includes>
              <include>java/*/src/**/*.java</include>
              <include>examples/*/src/**/*.java</include>
            </includes>
            <palantirJavaFormat>
              <version>2.50.0</version>
            </palantirJavaFormat>
          </java>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
