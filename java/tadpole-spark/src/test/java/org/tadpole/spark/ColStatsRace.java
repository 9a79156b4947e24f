package org.tadpole.spark;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.mllib.linalg.Vector;
import org.apache.spark.mllib.linalg.Vectors;
import org.apache.spark.mllib.stat.MultivariateStatisticalSummary;
import org.apache.spark.mllib.stat.Statistics;
import org.tadpole.DataType;
import org.tadpole.Op;
import org.tadpole.Partial;
import org.tadpole.Reduction;

/** Times the mean and variance of each pixel of Fashion-MNIST's training images, cached on two executors. */
public final class ColStatsRace {
    private static final int PIXELS = 28 * 28;
    private static final int HEADER_BYTES = 16;
    private static final int BLOCK_ROWS = 1000;
    private static final int PARTITIONS = 2;
    private static final int WARM_ROUNDS = 15;
    private static final int ROUNDS = 15;

    private ColStatsRace() {}

    public static void main(String[] arguments) throws Exception {
        try (LoopbackCluster cluster = new LoopbackCluster(2, "1500m")) {
            List<Block> images = read(Path.of(arguments[0], "train-images-idx3-ubyte.gz"));
            // The checkpoint keeps the driver from sending the blocks along with every task.
            JavaRDD<Block> bytes = cluster.spark.parallelize(images, PARTITIONS).map(block -> block);
            bytes.rdd().localCheckpoint().count();
            JavaRDD<Block> doubles = bytes.map(block -> new Block(
                            block.firstRow(), block.tensor().toDoubleArray(), DataType.FLOAT64, block.rows(), PIXELS))
                    .cache();
            JavaRDD<Vector> vectors =
                    bytes.flatMap(block -> rowsOf(block).iterator()).cache();

            Map<String, Supplier<double[][]>> contestants = new LinkedHashMap<>();
            contestants.put("MLlib colStats, dense vectors", () -> {
                MultivariateStatisticalSummary summary = Statistics.colStats(vectors.rdd());
                return new double[][] {
                    summary.mean().toArray(), summary.variance().toArray()
                };
            });
            contestants.put("Tadpole, float64 blocks", () -> moments(doubles, DataType.FLOAT64));
            contestants.put("Tadpole, uint8 blocks", () -> moments(bytes, DataType.UINT8));
            double[][] expected = contestants.values().iterator().next().get();
            contestants.forEach((name, contestant) -> check(name, expected, contestant.get()));
            contestants.put("A job that only counts the blocks", () -> new double[][] {{bytes.count()}});
            race(contestants);
        }
    }

    private static double[][] moments(JavaRDD<Block> blocks, DataType type) {
        Partial partial = Blocks.reduce(
                blocks, Partial.of(Reduction.of(Op.VARIANCE).along(0).threads(1), type, PIXELS));
        return new double[][] {
            partial.companion().toDoubleArray(), partial.result().toDoubleArray()
        };
    }

    private static void check(String name, double[][] expected, double[][] actual) {
        for (int i = 0; i < 2 * PIXELS; i++) {
            if (!(Math.abs(actual[i % 2][i / 2] / expected[i % 2][i / 2] - 1) < 1e-10)) {
                throw new IllegalStateException(name + " disagrees with MLlib on pixel " + i / 2);
            }
        }
    }

    /** Contestants take turns, so that a slow spell of the machine hits all. */
    private static void race(Map<String, Supplier<double[][]>> contestants) {
        Map<String, double[]> times = new LinkedHashMap<>();
        for (int round = 0; round < WARM_ROUNDS + ROUNDS; round++) {
            for (var contestant : contestants.entrySet()) {
                long start = System.nanoTime();
                contestant.getValue().get();
                times.computeIfAbsent(contestant.getKey(), name -> new double[ROUNDS])[
                                Math.max(round - WARM_ROUNDS, 0)] =
                        (System.nanoTime() - start) / 1e6;
            }
        }
        System.out.println("| Job | Median, ms | Fastest, ms |\n| --- | --- | --- |");
        times.forEach((name, milliseconds) -> {
            Arrays.sort(milliseconds);
            System.out.printf("| %s | %.0f | %.0f |%n", name, milliseconds[ROUNDS / 2], milliseconds[0]);
        });
    }

    private static List<Block> read(Path file) throws IOException {
        List<Block> blocks = new ArrayList<>();
        try (InputStream input = new GZIPInputStream(Files.newInputStream(file))) {
            input.readNBytes(HEADER_BYTES);
            for (byte[] pixels; (pixels = input.readNBytes(BLOCK_ROWS * PIXELS)).length > 0; ) {
                blocks.add(new Block(
                        (long) blocks.size() * BLOCK_ROWS, pixels, DataType.UINT8, pixels.length / PIXELS, PIXELS));
            }
        }
        return blocks;
    }

    private static List<Vector> rowsOf(Block block) {
        double[] pixels = block.tensor().toDoubleArray();
        List<Vector> rows = new ArrayList<>();
        IntStream.range(0, (int) block.rows())
                .forEach(row -> rows.add(Vectors.dense(Arrays.copyOfRange(pixels, row * PIXELS, (row + 1) * PIXELS))));
        return rows;
    }
}
