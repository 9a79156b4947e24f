package org.tadpole;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class HazardsTest {
    static Stream<Arguments> hazards() {
        return Stream.of(
                        "longsStayExact",
                        "twoHundredCallersShareFewNativeThreads",
                        "aDroppedBufferOutlivesItsCall",
                        "closedMemoryAndStrayViewsThrow",
                        "operandsMayShareAnArrayUnlessTheyOverlap",
                        "selectionsPartialsAndRunsReachTheirArrays",
                        "memoryLevelsOffOverManyShapes")
                .flatMap(
                        name -> Stream.of(Arguments.of(name, "-XX:-CheckJNICalls"), Arguments.of(name, "-Xcheck:jni")));
    }

    /** The JNI checker only prints most of what it finds, so silence is part of passing. */
    @ParameterizedTest
    @MethodSource("hazards")
    void passesInSilence(String hazard, String checking) throws Exception {
        // A heap that is resident from the start leaves native memory as the only thing that can grow.
        List<String> options = List.of(
                checking,
                "-Xms256m",
                "-Xmx256m",
                "-XX:+AlwaysPreTouch",
                "-XX:MaxDirectMemorySize=1g",
                "-XX:+IgnoreUnrecognizedVMOptions",
                "--enable-native-access=ALL-UNNAMED");
        assertEquals("", ChildJvm.run(options, Hazards.class, hazard));
    }
}
