package org.tadpole;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.tools.ToolProvider;

/**
 * A Java block of the README or the docs. One with a main method is a whole program, and any other a method's body. It
 * must print the text block that follows it directly, or else the comments after its println calls.
 */
public final class Snippet {
    private static final Pattern BLOCK = Pattern.compile("(?s)```java\n(.*?)```(?:\\s*```text\n(.*?)```)?");

    private final String page;
    private final long line;
    private final String code;
    private final List<String> output;

    private Snippet(String page, long line, String code, String text) {
        this.page = page;
        this.line = line;
        this.code = code;
        this.output = text == null ? groups("println.*; +// (.*)", code) : linesOf(text);
    }

    /** Spark and ND4J cannot share a classpath, so each module runs its own. */
    public static List<Snippet> all(boolean needingSpark) throws IOException {
        Path root = Path.of(System.getProperty("tadpole.root"));
        List<Snippet> snippets = new ArrayList<>();
        for (Path folder : List.of(root, root.resolve("docs"))) {
            try (DirectoryStream<Path> pages = Files.newDirectoryStream(folder, "*.md")) {
                for (Path page : pages) {
                    String text = Files.readString(page);
                    for (Matcher block = BLOCK.matcher(text); block.find(); ) {
                        long line = text.substring(0, block.start()).lines().count() + 1;
                        snippets.add(
                                new Snippet(root.relativize(page).toString(), line, block.group(1), block.group(2)));
                    }
                }
            }
        }
        snippets.removeIf(snippet -> snippet.code.contains("JavaRDD") != needingSpark);
        return snippets;
    }

    /**
     * Compiles it into a folder.
     *
     * @param imports and {@code fields} are what a method's body may use, beside java.nio, java.util and org.tadpole
     */
    public void assertPrintsItsOutput(Path folder, String imports, String fields) throws Exception {
        String program = code.contains("static void main")
                ? code
                : "import java.nio.*; import java.util.*; import org.tadpole.*;" + imports + "public class Body {"
                        + fields + "public static void main(String[] arguments) throws Exception {" + code + "}}";
        String name = groups("public (?:final )?class (\\w+)", program).get(0);
        Path source = Files.writeString(folder.resolve(name + ".java"), program);
        String classpath = System.getProperty("java.class.path");
        String[] arguments = {"-proc:none", "--release", "11", "-cp", classpath, source.toString()};
        assertEquals(0, ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments), this::toString);

        PrintStream original = System.out;
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        URL[] classes = {folder.toUri().toURL()};
        try (URLClassLoader loader = new URLClassLoader(classes)) {
            System.setOut(new PrintStream(printed, true, StandardCharsets.UTF_8));
            loader.loadClass(name).getMethod("main", String[].class).invoke(null, (Object) new String[0]);
        } finally {
            System.setOut(original);
        }
        assertEquals(output, linesOf(printed.toString(StandardCharsets.UTF_8)), this::toString);
    }

    @Override
    public String toString() {
        return page + ":" + line;
    }

    private static List<String> linesOf(String text) {
        return text.lines().collect(Collectors.toList());
    }

    private static List<String> groups(String pattern, String text) {
        return Pattern.compile(pattern)
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .collect(Collectors.toList());
    }
}
