<?xml version="1.0" encoding="UTF-8"?>
<!-- A DL4J program that knows nothing of Tadpole. The profile `tadpole` adds the backend's jar and changes nothing else:
       mvn -f java/pom.xml install
       mvn -f examples/dl4j/pom.xml -Ptadpole compile exec:exec -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>org.tadpole.examples</groupId>
  <artifactId>fashion-mnist</artifactId>
  <version>0.1.0</version>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>11</maven.compiler.release>
    <dl4j.version>1.0.0-M2.1</dl4j.version>
    <data>/usr/share/datasets/fashion-mnist</data>
    <steps>200</steps>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.deeplearning4j</groupId>
      <artifactId>deeplearning4j-nn</artifactId>
      <version>${dl4j.version}</version>
    </dependency>
    <dependency>
      <groupId>org.nd4j</groupId>
      <artifactId>nd4j-native</artifactId>
      <version>${dl4j.version}</version>
    </dependency>
    <dependency>
      <groupId>org.nd4j</groupId>
      <artifactId>nd4j-native</artifactId>
      <version>${dl4j.version}</version>
      <classifier>linux-x86_64</classifier>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <version>1.7.21</version>
    </dependency>
  </dependencies>

  <profiles>
    <profile>
      <id>tadpole</id>
      <dependencies>
        <dependency>
          <groupId>org.tadpole</groupId>
          <artifactId>tadpole-nd4j</artifactId>
          <version>0.1.0</version>
          <scope>runtime</scope>
        </dependency>
      </dependencies>
    </profile>
  </profiles>

  <build>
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
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <version>3.5.0</version>
        <configuration>
          <executable>${java.home}/bin/java</executable>
          <commandlineArgs>-cp %classpath FashionMnist "${data}" ${steps}</commandlineArgs>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
