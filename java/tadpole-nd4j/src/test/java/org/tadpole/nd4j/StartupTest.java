package org.tadpole.nd4j;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.cpu.nativecpu.CpuBackend;
import org.nd4j.linalg.factory.Nd4j;
import org.tadpole.ChildJvm;
import org.tadpole.Op;
import org.tadpole.Reduction;
import org.tadpole.Tensor;

/** How the backend comes on, or stands aside, in a fresh JVM. */
class StartupTest {
    private static final String LOG_LINE = "runs ND4J's reductions";

    /** Runs threaded work on ND4J, after Tadpole if there is an argument and before it in any case. */
    public static void main(String[] arguments) {
        if (arguments.length > 0) {
            sumOnTadpole();
        }
        INDArray twos = Nd4j.ones(1 << 22).addi(1);
        assertEquals(1 << 23, twos.sumNumber().intValue());
        System.out.println("handled " + Counters.handled());
        if (Boolean.getBoolean("thenTadpole")) {
            sumOnTadpole();
            assertEquals(3, twos.addi(1).getInt(12345));
        }
    }

    @Test
    void theJarAloneTurnsItOnWithOneLogLine() throws Exception {
        String output = ChildJvm.run(List.of("-DthenTadpole=true"), StartupTest.class, "tadpoleFirst");
        assertTrue(output.contains("handled {reduce_sum=1}"), output);
        assertEquals(1, output.lines().filter(line -> line.contains(LOG_LINE)).count(), output);
    }

    /** Here ND4J's own OpenMP runtime is loaded first, and serves Tadpole too. */
    @Test
    void thePropertyTurnsItOffInSilence() throws Exception {
        String output = stockOutput("-Dtadpole.enabled=false", "-DthenTadpole=true");
        assertFalse(output.contains("Tadpole"), output);
    }

    @Test
    void aListOfBackendsWithoutItIsRespected() throws Exception {
        stockOutput("-Dbackends=" + CpuBackend.class.getName());
    }

    @Test
    void aLibraryThatCannotLoadLeavesStockRunningAndSaysWhy(@TempDir Path folder) throws Exception {
        String output = stockOutput("-Djava.io.tmpdir=" + folder.resolve("missing"));
        assertTrue(output.contains("Tadpole is off") && output.contains("java.io.tmpdir"), output);
    }

    @Test
    void anotherReleaseOfNd4jIsLeftAlone(@TempDir Path folder) throws Exception {
        Path metadata = Files.createDirectories(folder.resolve("META-INF/maven/org.nd4j/nd4j-api"));
        Files.writeString(metadata.resolve("pom.properties"), "version=1.0.0-M3");
        String output = stockOutput("-cp", folder + File.pathSeparator + System.getProperty("java.class.path"));
        assertTrue(output.contains("ND4J is 1.0.0-M3"), output);
    }

    private static String stockOutput(String... options) throws Exception {
        String output = ChildJvm.run(List.of(options), StartupTest.class);
        assertTrue(output.contains("handled {}"), output);
        assertFalse(output.contains(LOG_LINE), output);
        return output;
    }

    private static void sumOnTadpole() {
        assertEquals(1 << 22, Reduction.of(Op.COUNT_ZERO).threads(2).toLong(Tensor.of(new float[1 << 22])));
    }
}
