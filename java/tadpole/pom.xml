<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.tadpole</groupId>
    <artifactId>tadpole-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>tadpole</artifactId>
  <description>Tensor reductions over Java arrays, direct buffers and GPU memory</description>

  <properties>
    <cmake.options/>
  </properties>

  <profiles>
    <!-- With -Dtadpole.build=ABSOLUTE_PATH, an existing CMake build folder is used with its own settings instead. -->
    <profile>
      <id>own-cmake-folder</id>
      <activation>
        <property>
          <name>!tadpole.build</name>
        </property>
      </activation>
      <properties>
        <tadpole.build>${project.build.directory}/cmake</tadpole.build>
        <cmake.options>-G Ninja -DTADPOLE_BUILD_TESTS=OFF -DTADPOLE_BUILD_EXAMPLES=OFF</cmake.options>
      </properties>
    </profile>
  </profiles>

  <build>
    <resources>
      <resource>
        <directory>${tadpole.build}/jni</directory>
        <targetPath>org/tadpole/${os.name}-${os.arch}</targetPath>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <configuration>
          <executable>cmake</executable>
        </configuration>
        <executions>
          <execution>
            <id>configure</id>
            <phase>generate-resources</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <commandlineArgs>-S "${tadpole.root}" -B "${tadpole.build}" -DTADPOLE_BUILD_JNI=ON "-DJAVA_HOME=${java.home}" ${cmake.options}</commandlineArgs>
            </configuration>
          </execution>
          <execution>
            <id>build</id>
            <phase>generate-resources</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <commandlineArgs>--build "${tadpole.build}" --target tadpole_jni</commandlineArgs>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <manifestEntries>
              <Automatic-Module-Name>org.tadpole</Automatic-Module-Name>
            </manifestEntries>
          </archive>
        </configuration>
        <executions>
          <!-- The other modules' tests share ChildJvm and Snippet. -->
          <execution>
            <goals>
              <goal>test-jar</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
