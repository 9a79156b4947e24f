package org.tadpole;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Runs programs for the tests that need a fresh process or JVM options of their own. */
public final class ChildJvm {
    private ChildJvm() {}

    /** Runs a main class with the tests' classpath, unless the options set another. It must succeed. */
    public static String run(List<String> options, Class<?> main, String... arguments) throws Exception {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), "-XX:TieredStopAtLevel=1"));
        command.addAll(options);
        command.add(main.getName());
        command.addAll(List.of(arguments));
        return outputOf(command);
    }

    /** Both output streams of a command that must succeed. */
    public static String outputOf(List<String> command) throws IOException, InterruptedException {
        Path log = Files.createTempFile("tadpole-test", ".log");
        Process process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            boolean finished = process.waitFor(5, TimeUnit.MINUTES);
            String output = Files.readString(log);
            assertTrue(finished, () -> "it hangs:\n" + output);
            assertEquals(0, process.exitValue(), output);
            return output;
        } finally {
            process.destroyForcibly();
            Files.delete(log);
        }
    }
}
