package org.tadpole;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

class ReductionTest {
    private static final Reduction SUM = Reduction.of(Op.SUM);
    private static final Tensor CUBE = Tensor.of(IntStream.range(0, 24).toArray(), 2, 3, 4);

    @Test
    void axesMayBeNegativeRepeatedAndInAnyOrder() {
        int[] manyRepeats = IntStream.range(0, 500).map(i -> i % 2 * 2).toArray();
        for (int[] axes : new int[][] {{0, 2}, {2, 0}, {-1, 0}, manyRepeats}) {
            assertArrayEquals(
                    new long[] {60, 92, 124}, SUM.along(axes).apply(CUBE).toLongArray());
        }
        assertEquals(276, SUM.along().toLong(CUBE));
    }

    @Test
    void keepDimsLeavesAxesOfExtentOne() {
        assertArrayEquals(new long[] {2, 4}, SUM.along(1).apply(CUBE).shape());
        assertArrayEquals(
                new long[] {2, 1, 4}, SUM.along(1).keepDims().apply(CUBE).shape());
        assertArrayEquals(new long[] {}, SUM.apply(CUBE).shape());
    }

    @Test
    void theHighestRankWorks() {
        long[] shape = new long[32];
        Arrays.fill(shape, 1);
        shape[31] = 2;
        Tensor x = Tensor.of(new float[] {3, 4}, shape);
        assertEquals(25, Reduction.of(Op.DOT).keepDims().apply(x, x).getDouble(0));
    }

    @Test
    void nanPropagatesUnlessSkipped() {
        Tensor x = Tensor.of(new float[] {4, Float.NaN, 9});
        assertEquals(1, Reduction.of(Op.ARGMAX).toLong(x));
        assertEquals(2, Reduction.of(Op.ARGMAX).skipNan().toLong(x));
        assertTrue(Reduction.of(Op.IS_NAN).toBoolean(x));
        assertFalse(Reduction.of(Op.IS_INF).toBoolean(x));
    }

    @Test
    void parametersReachTheOp() {
        Tensor x = Tensor.of(new double[] {1, 2, 3, 4});
        Tensor y = Tensor.of(new double[] {1, 2, 3, 4.01});
        assertEquals(1.25, Reduction.of(Op.VARIANCE).biasCorrected(false).toDouble(x), 1e-15);
        assertEquals(1, Reduction.of(Op.EQUALS_WITH_EPS).toDouble(x, y));
        assertEquals(0, Reduction.of(Op.EQUALS_WITH_EPS).epsilon(0.1).toDouble(x, y));
    }

    @Test
    void allPairsGivesARowForEachOfX() {
        Tensor x = Tensor.of(new float[] {1, 2, 3, 4}, 2, 2);
        Tensor y = Tensor.of(new float[] {1, 0, 0, 1, 1, 1}, 3, 2);
        Tensor z = Reduction.of(Op.DOT).along(1).allPairs().apply(x, y);
        assertArrayEquals(new long[] {2, 3}, z.shape());
        assertArrayEquals(new double[] {1, 2, 3, 3, 4, 7}, z.toDoubleArray());
    }

    @Test
    void onePassGivesTwoResults() {
        Tensor x = Tensor.of(new float[] {1, 7, 4, 9, 3, 3}, 2, 3);
        Reduction.Results best = Reduction.of(Op.ARGMAX).along(1).applyWithCompanion(x);
        assertArrayEquals(new long[] {1, 0}, best.result().toLongArray());
        assertArrayEquals(new double[] {7, 9}, best.companion().toDoubleArray());
        Reduction.Results moments = Reduction.of(Op.VARIANCE).along(1).applyWithCompanion(x);
        assertArrayEquals(new double[] {9, 12}, moments.result().toDoubleArray(), 1e-5);
        assertArrayEquals(new double[] {4, 5}, moments.companion().toDoubleArray(), 1e-5);
    }

    @Test
    void anOutputViewIsWrittenOnlyAtItsOwnElements() {
        long[] z = {-1, -1, -1, -1, -1};
        SUM.along(0, 2).into(CUBE, Tensor.of(z).view(0, new long[] {3}, new long[] {2}));
        assertArrayEquals(new long[] {60, -1, 92, -1, 124}, z);
    }

    @Test
    void emptyTensorsGiveTheEmptyValue() {
        Tensor x = Tensor.of(new float[0], 0, 3);
        assertArrayEquals(new double[] {0, 0, 0}, SUM.along(0).apply(x).toDoubleArray());
        assertEquals(0, SUM.along(1).apply(x).length());
        assertThrows(
                IllegalArgumentException.class, () -> Reduction.of(Op.ARGMAX).toLong(x));
    }

    @Test
    void countsPassThirtyTwoBits() {
        Tensor ones = Tensor.of(new byte[] {1}).view(0, new long[] {65536, 65537}, new long[] {0, 0});
        assertEquals(4295032832L, ones.length());
        Tensor late = Tensor.of(new byte[] {0, 0, 1}).view(0, new long[] {3, 1L << 31}, new long[] {1, 0});
        assertArrayEquals(new long[] {1L << 31}, SUM.along(0).outputShape(late, null));
        assertRefused("too large", () -> SUM.along(0).apply(late));
    }

    @Test
    void aResultThatIsNotWhatWasAskedForIsRefused() {
        assertRefused("[3]", () -> SUM.along(0, 2).toLong(CUBE));
        assertRefused("not integers", () -> Reduction.of(Op.MEAN).toLong(CUBE));
        assertRefused("GPU 0", () -> SUM.on(DeviceStream.defaultOf(0)).apply(CUBE));
    }

    @Test
    void aSettingThatTheOpWouldIgnoreIsRefused() {
        assertRefused("SUM does not take a condition", () -> SUM.where(Match.LESS, 1));
        assertRefused("a power", () -> SUM.power(2));
        assertRefused("an epsilon", () -> SUM.epsilon(2));
        assertRefused("a bias correction", () -> SUM.biasCorrected(true));
        assertRefused("allPairs", SUM::allPairs);
        assertRefused("-1", () -> SUM.threads(-1));
    }

    @Test
    void nullsThrow() {
        assertThrows(NullPointerException.class, () -> SUM.apply(null));
        assertThrows(NullPointerException.class, () -> SUM.into(CUBE, null));
        assertThrows(NullPointerException.class, () -> SUM.intoWithCompanion(CUBE, Tensor.of(new long[1]), null));
    }

    static void assertRefused(String cause, Executable call) {
        String message = assertThrows(IllegalArgumentException.class, call).getMessage();
        assertTrue(message.contains(cause), message);
    }
}
