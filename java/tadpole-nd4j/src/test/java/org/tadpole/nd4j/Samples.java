package org.tadpole.nd4j;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.INDArrayIndex;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.tadpole.Op;

/** Test data that every type holds exactly, and the layouts to put it in. */
final class Samples {
    static final List<DataType> TYPES = Arrays.asList(
            DataType.BOOL,
            DataType.INT8,
            DataType.INT16,
            DataType.INT32,
            DataType.INT64,
            DataType.UINT8,
            DataType.UINT16,
            DataType.UINT32,
            DataType.UINT64,
            DataType.FLOAT16,
            DataType.BFLOAT16,
            DataType.FLOAT,
            DataType.DOUBLE);

    enum Layout {
        C,
        F,
        /** Every other element of a larger array, from an offset. */
        SLICED,
        /** The axes rotated by one. */
        PERMUTED
    }

    private Samples() {}

    static double[] values(Random random, Op op, DataType type, long[] shape) {
        double[] pool;
        if (type == DataType.BOOL) {
            pool = new double[] {0, 1};
        } else if (op == Op.PROD) {
            // Rare factors of 2 keep the product within every type.
            pool = new double[64];
            Arrays.fill(pool, 1);
            Arrays.fill(pool, 0, 16, type.isSigned() ? -1 : 1);
            Arrays.fill(pool, 0, 3, 2);
        } else if (op == Op.ENTROPY || op == Op.LOG_ENTROPY || op == Op.SHANNON_ENTROPY) {
            pool = type.isFPType() ? new double[] {0.125, 0.25, 0.5, 0.75} : new double[] {1, 2, 3};
        } else if (op == Op.IS_NAN || op == Op.IS_INF) {
            boolean special = type.isFPType();
            pool = new double[] {0, 1, 2, 3, 4, 5, special ? Double.NaN : 6, special ? Double.POSITIVE_INFINITY : 7};
        } else if (op == Op.JACCARD || !type.isSigned()) {
            pool = new double[] {0, 1, 2, 3, 5};
        } else {
            pool = type.isFPType() ? new double[] {-3.5, -1, 0, 0.25, 1, 2, 3} : new double[] {-4, -1, 0, 1, 2, 3};
        }
        return random.ints(Operands.lengthOf(shape), 0, pool.length)
                .mapToDouble(i -> pool[i])
                .toArray();
    }

    static INDArray array(double[] values, long[] shape, DataType type, Layout layout) {
        INDArray dense = Nd4j.createFromArray(values).castTo(type).reshape('c', shape);
        int rank = shape.length;
        if (rank == 0 || layout == Layout.C) {
            return dense;
        }
        if (layout == Layout.F) {
            return dense.dup('f');
        }
        if (layout == Layout.PERMUTED) {
            return dense.permute(rotation(rank, 1)).dup('c').permute(rotation(rank, rank - 1));
        }
        INDArray parent =
                Nd4j.ones(type, LongStream.of(shape).map(n -> 2 * n + 1).toArray());
        INDArrayIndex[] odd = LongStream.of(shape)
                .mapToObj(n -> NDArrayIndex.interval(1, 2, 2 * n + 1))
                .toArray(INDArrayIndex[]::new);
        return parent.get(odd).assign(dense);
    }

    /** The relative error of rounding to a float type. */
    static double rounding(DataType type) {
        int digits = type == DataType.BFLOAT16 ? 8 : type == DataType.FLOAT16 ? 11 : type == DataType.FLOAT ? 24 : 53;
        return Math.scalb(1.0, -digits);
    }

    /** In row-major order. */
    static double[] valuesOf(INDArray array) {
        return array.castTo(DataType.DOUBLE).dup('c').data().asDouble();
    }

    private static int[] rotation(int rank, int by) {
        return IntStream.range(0, rank).map(axis -> (axis + by) % rank).toArray();
    }
}
