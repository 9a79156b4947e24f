package org.tadpole.benchmarks;

import static org.tadpole.benchmarks.Compare.printHeader;
import static org.tadpole.benchmarks.Compare.printRow;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.Map;

/** Runs JMH for each contestant in turn, and prints the tables. */
final class JmhReport {
    private final Map<String, Double> stock;
    private final Map<String, Double> avx2;
    private final Map<String, Double> tadpole;

    private JmhReport(String workloads, File references) throws IOException, InterruptedException {
        stock = measure(Contestant.STOCK, workloads, references);
        avx2 = measure(Contestant.STOCK_AVX2, workloads, references);
        tadpole = measure(Contestant.TADPOLE, workloads, references);
    }

    static void print(String workloads) throws IOException, InterruptedException {
        File references = Files.createTempDirectory("tadpole-jmh").toFile();
        try {
            JmhReport report = new JmhReport(workloads, references);
            report.printWorkloads();
            report.printTinyArrays();
            report.printPlainApi();
        } finally {
            Arrays.stream(references.listFiles()).forEach(File::delete);
            references.delete();
        }
    }

    private static Map<String, Double> measure(Contestant contestant, String workloads, File references)
            throws IOException, InterruptedException {
        System.err.println("Timing " + contestant.title);
        return contestant.run(
                "-Dcontestant=" + contestant, "-Dreferences=" + references, JmhRun.class.getName(), workloads);
    }

    private void printWorkloads() throws IOException {
        printHeader("Workload", "Stock, us", "Stock AVX2, us", "Tadpole, us", "Speed-up", "Plain API, us");
        DoubleSummaryStatistics logs = new DoubleSummaryStatistics();
        for (String name : Workload.all().keySet()) {
            String key = name + "/call";
            if (tadpole.containsKey(key)) {
                double speedUp = bestStock(key) / tadpole.get(key);
                printRow(name, stock.get(key), avx2.get(key), tadpole.get(key), speedUp, tadpole.get(name + "/plain"));
                logs.accept(Math.log(speedUp));
            }
        }
        printRow("**Geometric mean**", "", "", "", Math.exp(logs.getAverage()), "");
        printRow("**Lowest**", "", "", "", Math.exp(logs.getMin()), "");
    }

    private void printTinyArrays() {
        printHeader(
                "4 x 4 array",
                "Stock call, us",
                "Tadpole call, us",
                "Making op and result, us",
                "Stock executioner, us",
                "Tadpole executioner, us");
        for (String call : TinyBenchmark.CALLS) {
            printRow(
                    "`" + call + "(1)`",
                    bestStock(call + "/whole"),
                    tadpole.get(call + "/whole"),
                    tadpole.get(call + "/making"),
                    bestStock(call + "/executing"),
                    tadpole.get(call + "/executing"));
        }
    }

    private void printPlainApi() {
        printHeader("Sum of 512 floats", "ns");
        printRow("`float[]`", 1000 * tadpole.get("array"));
        printRow("`float[]`, making the `Tensor` and `Reduction` too", 1000 * tadpole.get("arrayWithSetUp"));
        printRow("Direct buffer", 1000 * tadpole.get("directBuffer"));
        printRow("A Java loop", 1000 * tadpole.get("javaLoop"));
    }

    private double bestStock(String key) {
        return Math.min(stock.get(key), avx2.get(key));
    }
}
