package org.tadpole.nd4j;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.nd4j.linalg.factory.Nd4j;
import org.tadpole.Snippet;

/** Runs the Java blocks of the README and the docs, but for those that need Spark. */
class DocsTest {
    private static final String IMPORTS =
            "import org.tadpole.nd4j.*; import org.nd4j.linalg.api.ndarray.*; import org.nd4j.linalg.factory.Nd4j;";

    /** What ND4J prints as it starts is no part of a snippet's output. */
    @BeforeAll
    static void startNd4j() {
        Nd4j.getBackend();
    }

    static List<Snippet> snippets() throws IOException {
        return Snippet.all(false);
    }

    @ParameterizedTest
    @MethodSource("snippets")
    void printsWhatThePageSays(Snippet snippet, @TempDir Path folder) throws Exception {
        snippet.assertPrintsItsOutput(folder, IMPORTS, "");
    }
}
