package org.tadpole.spark;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.apache.spark.SparkException;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.util.LongAccumulator;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.tadpole.DataType;
import org.tadpole.Match;
import org.tadpole.Op;
import org.tadpole.Partial;
import org.tadpole.Reduction;
import org.tadpole.Selection;
import org.tadpole.Snippet;
import org.tadpole.Tensor;

/** On two executor processes, against the one-machine answer and against exact arithmetic. */
@EnabledForJreRange(max = JRE.JAVA_21, disabledReason = "Spark 3.5 does not run on later releases")
class BlocksTest {
    private static final int ROWS = 2000;
    private static final int COLUMNS = 5;
    private static final double OFFSET = 1e12;
    private static final double UNIT = 0x1p-53;

    /** Many ties, on an offset that ruins a variance from sums of squares or from rounded means. */
    private static final double[] DATA = new Random(1)
            .ints(ROWS * COLUMNS, 0, 500)
            .mapToDouble(i -> OFFSET + i / 1000.0)
            .toArray();

    private static final Tensor WHOLE = Tensor.of(DATA, ROWS, COLUMNS);
    private static LoopbackCluster cluster;

    @BeforeAll
    static void startSpark() throws Exception {
        cluster = new LoopbackCluster(2, "512m");
    }

    @AfterAll
    static void stopSpark() {
        cluster.close();
    }

    /** In order, of up to 120 rows each; some are empty. */
    private static List<Block> cut(long seed) {
        Random random = new Random(seed);
        List<Block> blocks = new ArrayList<>();
        for (int row = 0, rows; row < ROWS; row += rows) {
            rows = Math.min(Math.max(random.nextInt(140) - 19, 0), ROWS - row);
            blocks.add(new Block(
                    row,
                    Arrays.copyOfRange(DATA, row * COLUMNS, (row + rows) * COLUMNS),
                    DataType.FLOAT64,
                    rows,
                    COLUMNS));
        }
        return blocks;
    }

    private static JavaRDD<Block> shuffled(int partitions) {
        List<Block> blocks = cut(partitions);
        Collections.shuffle(blocks, new Random(partitions));
        return cluster.spark.parallelize(blocks, partitions);
    }

    private static Partial reduce(JavaRDD<Block> blocks, Reduction reduction) {
        return Blocks.reduce(blocks, Partial.of(reduction, DataType.FLOAT64, COLUMNS));
    }

    private static void assertExact(JavaRDD<Block> blocks, Reduction reduction) {
        assertArrayEquals(
                reduction.apply(WHOLE).toDoubleArray(),
                reduce(blocks, reduction).result().toDoubleArray());
    }

    private static void assertTopK(JavaRDD<Block> blocks, Selection selection) {
        Partial best = Blocks.reduce(blocks, Partial.of(selection, DataType.FLOAT64, COLUMNS));
        assertArrayEquals(
                selection.apply(WHOLE).indices().toLongArray(), best.result().toLongArray());
        assertArrayEquals(
                selection.apply(WHOLE).values().toDoubleArray(),
                best.companion().toDoubleArray());
    }

    private static void assertWithin(int units, BigDecimal exact, double actual) {
        assertEquals(exact.doubleValue(), actual, units * UNIT * exact.doubleValue());
    }

    static List<Snippet> snippets() throws IOException {
        return Snippet.all(true);
    }

    @ParameterizedTest
    @MethodSource("snippets")
    void theDocsPrintWhatThePageSays(Snippet snippet, @TempDir Path folder) throws Exception {
        snippet.assertPrintsItsOutput(
                folder,
                "import org.apache.spark.*; import org.apache.spark.api.java.*; import org.tadpole.spark.*;",
                "static JavaSparkContext spark = new JavaSparkContext(SparkContext.getOrCreate());");
    }

    @Test
    void tasksRunInTwoOtherProcesses() {
        Set<Long> processes = Set.copyOf(
                shuffled(8).map(block -> ProcessHandle.current().pid()).collect());
        assertEquals(2, processes.size());
        assertFalse(processes.contains(ProcessHandle.current().pid()));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3, 40})
    void indicesAndCountsAreThoseOfOneMachine(int partitions) {
        JavaRDD<Block> blocks = shuffled(partitions);
        assertExact(blocks, Reduction.of(Op.ARGMAX).along(0));
        assertExact(blocks, Reduction.of(Op.ARGMIN));
        assertExact(blocks, Reduction.of(Op.LAST_INDEX).along(0).where(Match.LESS, OFFSET + 0.01));
        assertExact(blocks, Reduction.of(Op.MATCH_CONDITION).where(Match.GREATER, OFFSET + 0.25));
        assertTopK(blocks, Selection.largest(70).along(0));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3, 40})
    void floatsKeepTheirErrorBounds(int partitions) {
        JavaRDD<Block> blocks = shuffled(partitions);
        Partial moments = reduce(blocks, Reduction.of(Op.VARIANCE).along(0));
        Tensor sums = reduce(blocks, Reduction.of(Op.SUM).along(0)).result();
        Tensor norms = reduce(blocks, Reduction.of(Op.NORM2).along(0)).result();
        BigDecimal n = BigDecimal.valueOf(ROWS);
        for (int column = 0; column < COLUMNS; column++) {
            BigDecimal sum = BigDecimal.ZERO;
            BigDecimal squares = BigDecimal.ZERO;
            for (int row = 0; row < ROWS; row++) {
                BigDecimal element = new BigDecimal(DATA[row * COLUMNS + column]);
                sum = sum.add(element);
                squares = squares.add(element.pow(2));
            }
            BigDecimal variance = squares.multiply(n)
                    .subtract(sum.pow(2))
                    .divide(BigDecimal.valueOf(ROWS * (ROWS - 1L)), MathContext.DECIMAL128);
            assertWithin(64, sum, sums.getDouble(column));
            assertWithin(64, squares.sqrt(MathContext.DECIMAL128), norms.getDouble(column));
            assertWithin(
                    64,
                    sum.divide(n, MathContext.DECIMAL128),
                    moments.companion().getDouble(column));
            assertWithin(256, variance, moments.result().getDouble(column));
        }
    }

    @Test
    void aTaskThatFailsHalfwayAndIsRetriedChangesNothing() {
        LongAccumulator retries = cluster.spark.sc().longAccumulator();
        JavaRDD<Block> failing = shuffled(6).mapPartitions(partition -> {
            List<Block> blocks = new ArrayList<>();
            partition.forEachRemaining(blocks::add);
            int attempt = TaskContext.get().attemptNumber();
            retries.add(attempt);
            return blocks.stream()
                    .peek(block -> {
                        if (attempt == 0 && block == blocks.get(blocks.size() / 2)) {
                            throw new IllegalStateException("the first attempt fails, with some blocks already folded");
                        }
                    })
                    .iterator();
        });
        assertExact(failing, Reduction.of(Op.COUNT_NONZERO).along(0));
        assertTopK(failing, Selection.smallest(9));
        assertEquals(12, retries.value());
    }

    @Test
    void numberingFollowsTheOrderOfTheRdd() {
        JavaRDD<Block> unnumbered = cluster.spark.parallelize(cut(1), 4).map(block -> block.at(0));
        assertTopK(Blocks.numbered(unnumbered), Selection.largest(5));
    }

    @Test
    void aRowThatComesTwiceFailsTheJob() {
        JavaRDD<Block> twice = shuffled(1).union(shuffled(1));
        Exception error = assertThrows(SparkException.class, () -> reduce(twice, Reduction.of(Op.SUM)));
        assertTrue(String.valueOf(error.getCause()).contains("which the partial has already"), error::toString);
    }

    @Test
    void noBlocksGiveTheEmptyValue() {
        assertEquals(
                0,
                reduce(cluster.spark.emptyRDD(), Reduction.of(Op.SUM)).result().getDouble(0));
    }

    @Test
    void badBlocksAndAPartialWithRowsAreRefused() {
        assertThrows(IllegalArgumentException.class, () -> new Block(0, new float[6], DataType.FLOAT32, 2, 2));
        assertThrows(IllegalArgumentException.class, () -> new Block(0, new float[4], DataType.FLOAT64, 2, 2));
        assertThrows(IllegalArgumentException.class, () -> new Block(0, new char[4], DataType.UINT16, 2, 2));
        Partial used =
                Partial.of(Reduction.of(Op.SUM), DataType.FLOAT64, COLUMNS).update(WHOLE, 0);
        assertThrows(IllegalArgumentException.class, () -> Blocks.reduce(shuffled(1), used));
    }
}
