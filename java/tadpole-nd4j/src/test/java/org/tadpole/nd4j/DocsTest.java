package org.tadpole.nd4j;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Compiles and runs each Java block of docs/jvm.md. A comment after a println is what it must print. */
class DocsTest {
    private static final String IMPORTS = "import java.nio.*; import java.util.*; import org.tadpole.*;"
            + "import org.tadpole.nd4j.*; import org.nd4j.linalg.api.ndarray.*; import org.nd4j.linalg.factory.Nd4j;";

    static List<String> snippets() throws IOException {
        String page = Files.readString(Path.of(System.getProperty("tadpole.root"), "docs", "jvm.md"));
        return groups("(?s)```java\n(.*?)```", page);
    }

    @ParameterizedTest(name = "snippet {index}")
    @MethodSource("snippets")
    void printsWhatItsCommentsSay(String snippet, @TempDir Path folder) throws Exception {
        Path source = Files.writeString(
                folder.resolve("Snippet.java"),
                IMPORTS + "public class Snippet { public static void run() {" + snippet + "}}");
        String[] arguments = {"-proc:none", "-cp", System.getProperty("java.class.path"), source.toString()};
        assertEquals(0, ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments), snippet);

        PrintStream original = System.out;
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        try (URLClassLoader loader =
                new URLClassLoader(new URL[] {folder.toUri().toURL()})) {
            System.setOut(new PrintStream(printed, true));
            loader.loadClass("Snippet").getMethod("run").invoke(null);
        } finally {
            System.setOut(original);
        }
        assertEquals(
                groups("println.*; +// (.*)", snippet),
                printed.toString().lines().collect(Collectors.toList()));
    }

    private static List<String> groups(String pattern, String text) {
        return Pattern.compile(pattern)
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .collect(Collectors.toList());
    }
}
