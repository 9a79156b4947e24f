package org.tadpole.nd4j;

import java.util.BitSet;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.tadpole.DataType;
import org.tadpole.Op;
import org.tadpole.Reduction;
import org.tadpole.Tensor;

/** Gives stock's value to each segment that no id names. For sums and products the engine's is the same. */
final class MissingSegments {
    /** Along an axis of extent 1, a maximum is an exact copy. */
    private static final Reduction COPY = Reduction.of(Op.MAX).along(0);

    /** Stock's largest float, which is a little short of the true one. */
    private static final float LARGEST_FLOAT = 3.402823e38f;

    private MissingSegments() {}

    /** The engine has accepted the ids, so each is a row of z. */
    static void fill(Op op, boolean sorted, INDArray ids, Tensor z) {
        if (op == Op.SUM || op == Op.PROD) {
            return;
        }
        long[] shape = z.shape();
        long[] strides = z.strides();
        int count = (int) shape[0];
        BitSet named = named(ids, count);
        Tensor value = sorted || op == Op.MEAN ? Tensor.allocate(z.type()) : limit(z.type(), op == Op.MAX ? -1 : 1);
        long[] repeated = new long[1 + shape.length];
        repeated[0] = 1;
        for (int first = named.nextClearBit(0), end; first < count; first = named.nextClearBit(end)) {
            int next = named.nextSetBit(first);
            end = next < 0 ? count : next;
            shape[0] = end - first;
            System.arraycopy(shape, 0, repeated, 1, shape.length);
            COPY.into(value.view(0, repeated, new long[repeated.length]), z.view(first * strides[0], shape, strides));
        }
    }

    private static BitSet named(INDArray ids, int count) {
        DataBuffer data = ids.data();
        long stride = ids.length() == 1 ? 0 : ids.stride(ids.size(0) == 1 ? 1 : 0);
        BitSet named = new BitSet(count);
        int unnamed = count;
        for (long row = 0, rows = ids.length(); row < rows && unnamed > 0; row++) {
            int id = (int) data.getLong(row * stride);
            if (!named.get(id)) {
                named.set(id);
                unnamed--;
            }
        }
        return named;
    }

    /** The largest finite value times the sign. An unsigned type's lowest is 0, where stock wraps round to 1. */
    private static Tensor limit(DataType type, int sign) {
        int signBit = sign < 0 ? 0x8000 : 0;
        switch (type) {
            case FLOAT64:
                return Tensor.of(new double[] {sign * Double.MAX_VALUE});
            case FLOAT32:
                return Tensor.of(new float[] {sign * LARGEST_FLOAT});
            case FLOAT16:
                return ofBits(type, signBit | 0x7bff);
            case BFLOAT16:
                return ofBits(type, signBit | 0x7f7f);
            case INT8:
            case INT16:
            case INT32:
            case INT64:
                return ofBits(type, sign * (Long.MAX_VALUE >> Long.SIZE - Byte.SIZE * type.size()));
            default:
                return ofBits(type, sign < 0 ? 0 : -1);
        }
    }

    private static Tensor ofBits(DataType type, long bits) {
        switch (type.size()) {
            case Byte.BYTES:
                return Tensor.of(new byte[] {(byte) bits}).as(type);
            case Short.BYTES:
                return Tensor.of(new short[] {(short) bits}).as(type);
            case Integer.BYTES:
                return Tensor.of(new int[] {(int) bits}).as(type);
            default:
                return Tensor.of(new long[] {bits}).as(type);
        }
    }
}
