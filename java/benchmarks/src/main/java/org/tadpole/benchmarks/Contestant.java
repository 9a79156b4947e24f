package org.tadpole.benchmarks;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** An ND4J installation. They differ in nothing but the jars on the classpath, and each runs in a JVM of its own. */
enum Contestant {
    STOCK("Stock", jar -> !jar.contains("tadpole-nd4j") && !jar.endsWith("-avx2.jar")),
    STOCK_AVX2("Stock AVX2", jar -> !jar.contains("tadpole-nd4j")),
    TADPOLE("Tadpole", jar -> true);

    final String title;
    private final Predicate<String> hasJar;

    Contestant(String title, Predicate<String> hasJar) {
        this.title = title;
        this.hasJar = hasJar;
    }

    /** Runs java with these arguments, and returns the figures that it prints as "name value" lines, in its order. */
    Map<String, Double> run(String... arguments) throws IOException, InterruptedException {
        String classpath = Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> hasJar.test(new File(entry).getName()))
                .collect(Collectors.joining(File.pathSeparator));
        List<String> command = new ArrayList<>();
        command.addAll(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-cp", classpath));
        command.addAll(List.of(arguments));
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        if (process.waitFor() != 0) {
            throw new IllegalStateException(title + " failed:\n" + output);
        }
        Map<String, Double> figures = new LinkedHashMap<>();
        output.lines()
                .filter(line -> line.matches("\\S+ [0-9.E-]+"))
                .forEach(line -> figures.put(line.split(" ")[0], Double.valueOf(line.split(" ")[1])));
        return figures;
    }
}
