package org.tadpole;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.Random;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Segments and runs of keys, on the host and on a GPU. */
abstract class RaggedTest extends PlacedTest {
    private static final int ROWS = 400;
    private static final int COLUMNS = 3;
    private static final int SEGMENTS = 150;
    private static final Reduction SUM = Reduction.of(Op.SUM);

    static class OnHost extends RaggedTest {}

    @Gpu
    static class OnGpu extends RaggedTest {}

    /** Signed powers of two tie often, and keep sums and products exact. */
    private final double[] data = new Random(1)
            .ints(ROWS * COLUMNS, 0, 4)
            .mapToDouble(i -> new double[] {-2, 0.5, 1, 2}[i])
            .toArray();

    private final int[] ids = new Random(2).ints(ROWS, 0, SEGMENTS).toArray();

    @ParameterizedTest
    @EnumSource(names = {"SUM", "MEAN", "PROD", "MIN", "MAX", "ARGMIN", "ARGMAX"})
    void eachFormGivesThePlainLoopsValues(Op op) {
        Reduction reduction = Reduction.of(op);
        Tensor x = placed(Tensor.of(data, ROWS, COLUMNS));
        int[] sorted = IntStream.of(ids).sorted().toArray();
        long[] offsets = IntStream.rangeClosed(0, SEGMENTS)
                .mapToLong(id -> IntStream.of(ids).filter(other -> other < id).count())
                .toArray();
        int[] every = IntStream.range(0, SEGMENTS).toArray();
        int[] present = IntStream.of(sorted).distinct().toArray();

        Segments unsorted = Segments.ofUnsortedIds(placed(Tensor.of(ids)), SEGMENTS);
        assertRows(expected(op, ids, every, false), unsorted.apply(reduction, x));
        Segments inOrder = Segments.ofSortedIds(placed(Tensor.of(sorted)), SEGMENTS);
        assertRows(expected(op, sorted, every, false), inOrder.apply(reduction, x));
        Segments bounded = Segments.ofOffsets(placed(Tensor.of(offsets)));
        assertRows(expected(op, sorted, every, true), bounded.apply(reduction.along(0), x));
        Runs runs = Runs.of(reduction, x, placed(Tensor.of(sorted)));
        assertRows(expected(op, sorted, present, false), runs.values());
        assertArrayEquals(
                IntStream.of(present).asLongStream().toArray(), runs.keys().toLongArray());
    }

    @Test
    void equalKeysThatAreApartMakeSeparateRuns() {
        Tensor x = placed(Tensor.of(new int[] {1, 2, 3, 4, 5, 6}));
        Tensor keys = placed(Tensor.of(new float[] {7, 7, 2, 7, 7, 7}));
        Tensor z = placed(Tensor.of(new long[] {-1, -1, -1, -1}));
        Tensor unique = placed(Tensor.of(new float[] {-1, -1, -1, -1}));
        Tensor count = placed(Tensor.of(new int[] {-1}));
        Runs.into(SUM, x, keys, z, unique, count);
        assertArrayEquals(new double[] {3, 3, 15, -1}, valuesOf(z));
        assertArrayEquals(new double[] {7, 2, 7, -1}, valuesOf(unique));
        assertArrayEquals(new double[] {3}, valuesOf(count));
        Runs.into(Reduction.of(Op.ARGMAX), x, keys, z, null, count);
        assertArrayEquals(new double[] {1, 2, 5, -1}, valuesOf(z));
    }

    @Test
    void noKeysMakeNoRuns() {
        Runs runs = Runs.of(SUM, placed(Tensor.of(new float[0], 0, 2)), placed(Tensor.of(new int[0])));
        assertEquals(0, runs.count());
        assertArrayEquals(new long[] {0, 2}, runs.values().shape());
    }

    @Test
    void nanPropagatesUnlessSkipped() {
        Tensor x = placed(Tensor.of(new float[] {6, Float.NaN, Float.NEGATIVE_INFINITY}));
        Segments segments = Segments.ofOffsets(placed(Tensor.of(new int[] {0, 2, 3})));
        Reduction max = Reduction.of(Op.MAX);
        assertArrayEquals(
                new double[] {Double.NaN, Double.NEGATIVE_INFINITY},
                segments.apply(max, x).toDoubleArray());
        assertEquals(6, segments.apply(max.skipNan(), x).getDouble(0));
    }

    @Test
    void operandsMayBeViewsOfOneArray() {
        Tensor all = placed(Tensor.of(new int[] {10, 1, -1, 20, 0, -1, 30, 1, -1}));
        long[] everyThird = {3};
        Segments.ofUnsortedIds(all.view(1, new long[] {3}, everyThird), 2)
                .into(SUM, all.view(0, new long[] {3}, everyThird), all.view(2, new long[] {2}, everyThird));
        assertArrayEquals(new double[] {10, 1, 20, 20, 0, 40, 30, 1, -1}, valuesOf(all));
    }

    private static void assertRows(double[] expected, Tensor actual) {
        assertArrayEquals(new long[] {expected.length / COLUMNS, COLUMNS}, actual.shape());
        assertArrayEquals(expected, actual.toDoubleArray(), 0x1p-51);
    }

    private double[] expected(Op op, int[] rowIds, int[] segments, boolean fromStart) {
        return IntStream.range(0, segments.length * COLUMNS)
                .mapToDouble(i -> valueOf(op, row -> rowIds[row] == segments[i / COLUMNS], i % COLUMNS, fromStart))
                .toArray();
    }

    private double valueOf(Op op, IntPredicate inSegment, int column, boolean fromStart) {
        int[] rows = IntStream.range(0, ROWS).filter(inSegment).toArray();
        double[] values = IntStream.of(rows)
                .mapToDouble(row -> data[row * COLUMNS + column])
                .toArray();
        double extreme = op == Op.MIN || op == Op.ARGMIN
                ? Arrays.stream(values).min().orElse(Double.POSITIVE_INFINITY)
                : Arrays.stream(values).max().orElse(Double.NEGATIVE_INFINITY);
        switch (op) {
            case SUM:
                return Arrays.stream(values).sum();
            case MEAN:
                return Arrays.stream(values).sum() / values.length;
            case PROD:
                return Arrays.stream(values).reduce(1, (a, b) -> a * b);
            case MIN:
            case MAX:
                return extreme;
            default:
                return IntStream.range(0, values.length)
                        .filter(i -> values[i] == extreme)
                        .map(i -> fromStart ? i : rows[i])
                        .findFirst()
                        .orElse(-1);
        }
    }
}
