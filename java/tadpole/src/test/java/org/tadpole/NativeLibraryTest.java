package org.tadpole;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.InputStream;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the jar's library asks of a machine, and what it shows to the rest of the process. */
class NativeLibraryTest {
    @TempDir
    Path folder;

    @Test
    void itExportsTheNativeMethodsAndNothingElse() throws Exception {
        Set<String> declared = Arrays.stream(Native.class.getDeclaredMethods())
                .filter(method -> Modifier.isNative(method.getModifiers()))
                .map(method -> "Java_org_tadpole_Native_" + method.getName())
                .collect(Collectors.toSet());
        assertEquals(declared, matches("(?m)^\\S+ \\w (\\S+)$", "nm", "--dynamic", "--defined-only"));
    }

    @Test
    void itNeedsOnlyGlibcAndTheOpenMpRuntimeBesideIt() throws Exception {
        Set<String> needed = matches("NEEDED.*\\[(.*)]", "readelf", "--dynamic");
        needed.removeIf(name -> name.matches("(lib(c|m|dl|rt|pthread)\\.so|ld-linux).*"));
        assertEquals(Set.of("libgomp.so.1"), needed);
    }

    @Test
    void itLoadsItsOwnOpenMpRuntimeAndLeavesNoFiles() throws Exception {
        String output = ChildJvm.run(List.of("-Djava.io.tmpdir=" + folder), NativeLibraryTest.class);
        assertTrue(output.contains(folder.toRealPath() + "/tadpole"), output);
        assertEquals(List.of(), List.of(folder.toFile().list()));
    }

    /** Prints where libgomp was loaded from. */
    public static void main(String[] arguments) throws Exception {
        Tadpole.version();
        Files.readAllLines(Path.of("/proc/self/maps")).stream()
                .filter(line -> line.contains("libgomp"))
                .forEach(System.out::println);
    }

    private Set<String> matches(String pattern, String... tool) throws Exception {
        Path library = folder.resolve("library.so");
        try (InputStream bytes = Native.class.getResourceAsStream(NativeLoader.resourceOf("libtadpole_jni.so"))) {
            Files.copy(bytes, library);
        }
        String[] command = Arrays.copyOf(tool, tool.length + 1);
        command[tool.length] = library.toString();
        return Pattern.compile(pattern)
                .matcher(ChildJvm.outputOf(List.of(command)))
                .results()
                .map(match -> match.group(1))
                .collect(Collectors.toSet());
    }
}
