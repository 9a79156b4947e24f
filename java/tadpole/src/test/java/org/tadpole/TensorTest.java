package org.tadpole;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.tadpole.ReductionTest.assertRefused;

import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class TensorTest {
    private static final Reduction SUM = Reduction.of(Op.SUM);

    @Test
    void aTensorSeesLaterWritesToItsArray() {
        float[] data = {1, 2};
        Tensor x = Tensor.of(data);
        data[0] = 5;
        assertEquals(7, SUM.toDouble(x));
        assertEquals(2, SUM.toLong(Tensor.of(new boolean[] {true, false, true})));
    }

    @Test
    void aViewIsAcceptedExactlyWhenAllItsElementsAreInBounds() {
        Random random = new Random(1);
        Tensor base = Tensor.of(IntStream.range(0, 20).toArray());
        for (int round = 0; round < 2000; round++) {
            long offset = random.nextInt(24) - 2;
            long[] shape = random.longs(2, 1, 4).toArray();
            long[] strides = random.longs(2, -5, 6).toArray();
            long[] reached = LongStream.range(0, shape[0] * shape[1])
                    .map(i -> offset + i / shape[1] * strides[0] + i % shape[1] * strides[1])
                    .toArray();
            if (LongStream.of(reached).allMatch(index -> index >= 0 && index < 20)) {
                Tensor view = base.view(offset, shape, strides);
                assertArrayEquals(reached, view.toLongArray());
                assertEquals(LongStream.of(reached).sum(), SUM.toLong(view));
            } else {
                assertThrows(IndexOutOfBoundsException.class, () -> base.view(offset, shape, strides));
            }
        }
    }

    @Test
    void aVectorMayRunBackwardsWithGaps() {
        Tensor x = Tensor.of(new int[] {8, 0, 3, 0, 1, 9}).view(4, new long[] {3}, new long[] {-2});
        assertEquals(2, Reduction.of(Op.ARGMAX).toLong(x));
        assertEquals(12, SUM.toLong(x));
    }

    @Test
    void arithmeticThatWouldWrapIsRefused() {
        Tensor base = Tensor.of(new float[4]);
        assertThrows(IndexOutOfBoundsException.class, () -> base.view(0, new long[] {5}, new long[] {1L << 62}));
        assertThrows(IndexOutOfBoundsException.class, () -> base.view(1L << 62, new long[] {1}, new long[] {1}));
        assertRefused("2^63", () -> Tensor.of(new float[4], 1L << 32, 1L << 32));
    }

    @Test
    void malformedShapesAreRefused() {
        assertRefused("negative", () -> Tensor.of(new float[4], -2, -2));
        assertRefused("rank 33", () -> Tensor.of(new float[4], new long[33]));
        assertRefused("strides", () -> Tensor.of(new float[4]).view(0, new long[2], new long[1]));
        assertRefused("another size", () -> Tensor.of(new float[4]).as(DataType.FLOAT64));
        assertRefused("boolean[]", () -> Tensor.of(new boolean[4]).as(DataType.INT8));
        assertThrows(IndexOutOfBoundsException.class, () -> Tensor.of(new float[4], 2)
                .getDouble(2));
    }

    @Test
    void aDirectBufferIsViewedFromItsPositionToItsLimit() {
        ByteBuffer bytes = direct(40);
        bytes.asFloatBuffer().put(new float[] {1, 2, 4, 8, 16});
        assertEquals(
                14, SUM.toDouble(Tensor.of(bytes.asFloatBuffer().position(1).limit(4))));
        assertEquals(14, SUM.toDouble(Tensor.of(bytes.position(4).limit(16), DataType.FLOAT32)));
        assertThrows(IndexOutOfBoundsException.class, () -> Tensor.of(bytes, DataType.FLOAT32, 4));
        assertEquals(0, SUM.toDouble(Tensor.of(direct(0), DataType.FLOAT32)));
    }

    @Test
    void typedBuffersServeAsInputsAndOutputs() {
        ByteBuffer z = direct(8);
        SUM.into(Tensor.of(direct(8).asIntBuffer().put(0, 3).put(1, 4)), Tensor.of(z.asLongBuffer()));
        assertEquals(7, z.getLong(0));
        SUM.into(Tensor.of(new double[] {1.5, 2}), Tensor.of(z.asDoubleBuffer()));
        assertEquals(3.5, z.getDouble(0));
    }

    @Test
    void buffersThatWouldBeMisusedAreRefused() {
        assertRefused("not direct", () -> Tensor.of(ByteBuffer.allocate(8), DataType.INT8));
        assertRefused("BIG_ENDIAN", () -> Tensor.of(ByteBuffer.allocateDirect(8), DataType.FLOAT32));
        assertRefused("align", () -> SUM.apply(Tensor.of(direct(9).position(1), DataType.FLOAT32)));
        Tensor readOnly = Tensor.of(direct(4).asFloatBuffer().asReadOnlyBuffer());
        assertEquals(0, SUM.toDouble(readOnly));
        assertRefused("read-only", () -> SUM.into(Tensor.of(new float[2]), readOnly));
        assertThrows(IllegalStateException.class, () -> readOnly.getDouble(0));
    }

    @Test
    void anAddressIsReadThroughAnyFormOfShapeInfo() {
        ByteBuffer bytes = direct(24);
        bytes.asFloatBuffer().put(new float[] {1, 9, 2, 3, 9, 4});
        long address = Native.bufferAddress(bytes);
        Tensor columnMajor = Tensor.ofAddress(address, new long[] {2, 2, 3, 1, 2, 8192, 1, 102});
        assertArrayEquals(new double[] {12, 16}, SUM.along(1).apply(columnMajor).toDoubleArray());
        assertEquals(9, SUM.toDouble(Tensor.ofAddress(address + 4, new long[] {0, 8192, 1, 99})));
        assertEquals(9, SUM.toDouble(Tensor.ofAddress(address + 4, new long[] {0, 0, 1, 8192, 1, 99})));
        assertEquals(1, Reduction.of(Op.PROD).toDouble(Tensor.ofAddress(0, new long[] {0, 8200, 1, 99})));
        Reference.reachabilityFence(bytes);
    }

    @Test
    void aBadShapeInfoOrNullAddressIsRefused() {
        assertRefused("too short", () -> Tensor.ofAddress(8, new long[0]));
        assertRefused("too short", () -> Tensor.ofAddress(8, new long[] {2, 2, 3, 3, 1, 8192}));
        assertRefused("rank -1", () -> Tensor.ofAddress(8, new long[] {-1, 0, 0, 0}));
        assertRefused("13 types", () -> Tensor.ofAddress(8, new long[] {1, 2, 1, 0, 1, 99}));
        assertRefused("null", () -> SUM.apply(Tensor.ofAddress(0, new long[] {1, 2, 1, 8192, 1, 99})));
    }

    static ByteBuffer direct(int bytes) {
        return ByteBuffer.allocateDirect(bytes).order(ByteOrder.nativeOrder());
    }
}
