package org.tadpole;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.tadpole.ReductionTest.assertRefused;

import org.junit.jupiter.api.Test;

/** Top-k, nearest neighbours and partial results. The engine's own tests cover their values in depth. */
class SelectionTest {
    private static final Tensor X = Tensor.of(new float[] {1, 7, 3, 7, Float.NaN, 5}, 2, 3);

    @Test
    void topKGivesValuesAndIndicesUnderEitherNanPolicy() {
        Selection.Winners winners = Selection.largest(2).along(1).apply(X);
        assertArrayEquals(new long[] {2, 2}, winners.values().shape());
        assertArrayEquals(new double[] {7, 3, Float.NaN, 7}, winners.values().toDoubleArray());
        assertArrayEquals(new long[] {1, 2, 1, 0}, winners.indices().toLongArray());
        assertArrayEquals(
                new long[] {0, 2, 5, 1},
                Selection.smallest(4).skipNan().apply(X).indices().toLongArray());
    }

    @Test
    void nearestWritesToTheCallersTensors() {
        Tensor points = Tensor.of(new byte[] {0, 0, 6, 8, 3, 4}, 3, 2);
        float[] distances = new float[6];
        int[] indices = new int[6];
        Selection.nearest(Op.EUCLIDEAN, 2)
                .along(1)
                .into(points, points, Tensor.of(distances, 3, 2), Tensor.of(indices, 3, 2));
        assertArrayEquals(new float[] {0, 5, 0, 5, 0, 5}, distances);
        assertArrayEquals(new int[] {0, 2, 1, 2, 2, 0}, indices);
    }

    @Test
    void badSelectionsAreRefused() {
        assertRefused("k is -1", () -> Selection.largest(-1));
        assertRefused("measure is SUM", () -> Selection.nearest(Op.SUM, 1));
        assertRefused("y is given", () -> Selection.largest(1).apply(X, X));
        assertRefused(
                "y has a null shapeInfo", () -> Selection.nearest(Op.DOT, 1).apply(X));
    }

    @Test
    void partialsMergeInAnyOrderAndStayAsTheyWere() {
        Tensor top = Tensor.of(new int[] {1, 9, 3, 9}, 2, 2);
        Tensor bottom = Tensor.of(new int[] {8, 0}, 1, 2);
        Partial none = Partial.of(Reduction.of(Op.VARIANCE).along(0).biasCorrected(false), DataType.INT32, 2);
        Partial moments = none.update(bottom, 2).merge(none.update(top, 0));
        assertEquals(3, moments.rows());
        assertEquals(0, none.rows());
        assertArrayEquals(new double[] {26 / 3.0, 18}, moments.result().toDoubleArray(), 1e-14);
        assertArrayEquals(new double[] {4, 6}, moments.companion().toDoubleArray());

        Partial best = Partial.of(Selection.largest(3), DataType.INT32, 2)
                .update(bottom, 2)
                .update(top, 0);
        assertArrayEquals(new long[] {1, 3, 4}, best.result().toLongArray());
        assertArrayEquals(new long[] {9, 9, 8}, best.companion().toLongArray());
        assertEquals(
                22,
                Partial.of(Reduction.of(Op.SUM), DataType.INT32, 2)
                        .update(top, 0)
                        .result()
                        .getLong(0));

        assertRefused("row 0, which the partial has already", () -> moments.update(top, 0));
        assertRefused("other is a partial top 3", () -> moments.merge(best));
        assertRefused("nearest by DOT", () -> Partial.of(Selection.nearest(Op.DOT, 1), DataType.INT32, 2));
        assertRefused("keepDims", () -> Partial.of(Reduction.of(Op.SUM).keepDims(), DataType.INT32));
    }
}
