package org.tadpole;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.tadpole.ReductionTest.assertRefused;

import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** Each kind of bad input gets a message with the argument, its value and what was expected, and writes nothing. */
abstract class RefusalTest extends PlacedTest {
    private static final Reduction SUM = Reduction.of(Op.SUM);
    private static final Reduction ROW_SUMS = SUM.along(1);
    private static final Reduction DOT = Reduction.of(Op.DOT).along(1);
    private static final long FLOAT32 = DataType.FLOAT32.optionBits;

    Tensor x;
    Tensor z;
    Tensor indices;

    static class OnHost extends RefusalTest {
        @Test
        void nullData() {
            Tensor nowhere = Tensor.ofAddress(0, x.shapeInfo);
            refuses("x has null data, but the shape [2, 3] is not empty", () -> ROW_SUMS.into(nowhere, z));
            refuses("y has null data", () -> DOT.into(x, nowhere, z));
            refuses("z has null data", () -> ROW_SUMS.into(x, Tensor.ofAddress(0, z.shapeInfo)));
        }

        @Test
        void misalignedData() {
            Tensor odd = Tensor.of(TensorTest.direct(25).position(1), DataType.FLOAT32, 2, 3);
            refuses("expected an address aligned to 4 bytes for float32", () -> ROW_SUMS.into(odd, z));
        }

        @Test
        void aReadOnlyOutput() {
            Tensor readOnly = Tensor.of(TensorTest.direct(8).asFloatBuffer().asReadOnlyBuffer());
            Reduction argmax = Reduction.of(Op.ARGMAX).along(1);
            refuses("companion is over a read-only", () -> argmax.intoWithCompanion(x, indices, readOnly));
            refuses("values is over a read-only", () -> Selection.largest(2).into(x, readOnly, indices));
        }

        @Test
        void badOffsetsIdsAndKeys() {
            refuses("offsets[2] is 3; expected 0 to 2", () -> Segments.ofOffsets(ints(0, 1, 3))
                    .into(SUM, column(), z));
            refuses("offsets[1] is 1 after 2", () -> Segments.ofOffsets(ints(2, 1, 2))
                    .into(SUM, column(), z));
            refuses("ids[1] is -1; expected 0 to 1", () -> Segments.ofUnsortedIds(ints(0, -1), 2)
                    .into(SUM, column(), z));
            refuses("ids[1] is 0 after 1", () -> Segments.ofSortedIds(ints(1, 0), 2)
                    .into(SUM, column(), z));
            refuses(
                    "z has 1 rows; expected at least 2",
                    () -> Runs.into(SUM, column(), ints(4, 5), first(z), null, first(indices)));
        }

        @Test
        void runningOutOfNativeMemoryLeavesTheNextCallWorking() {
            Error error =
                    assertThrows(OutOfMemoryError.class, () -> Partial.of(SUM.along(0), DataType.FLOAT32, 1L << 46));
            assertTrue(error.getMessage().contains("native memory"), error.getMessage());
            assertEquals(21, SUM.toDouble(x));
        }

        @Test
        void noGpu() {
            assumeTrue(Tadpole.deviceCount() == 0);
            ByteBuffer bytes = TensorTest.direct(8).putFloat(0, 5);
            List<Executable> calls = List.of(
                    () -> DeviceBuffer.allocate(0, 16),
                    () -> DeviceStream.create(0),
                    () -> DeviceStream.defaultOf(0).synchronize(),
                    () -> Segments.check(DeviceStream.defaultOf(0)),
                    () -> SUM.into(claimedByGpu(bytes, 0), claimedByGpu(bytes, 4)));
            for (Executable call : calls) {
                String message = assertThrows(DeviceException.class, call).getMessage();
                assertTrue(message.contains("no GPU"), message);
            }
            assertEquals(0, bytes.getFloat(4));
        }
    }

    @Gpu
    static class OnGpu extends RefusalTest {
        @Test
        void hostMemory() {
            ByteBuffer bytes = TensorTest.direct(4);
            refuses("x is in pageable host memory", () -> SUM.into(claimedByGpu(bytes, 0), first(z)));
            refuses("is not in GPU memory", () -> Tensor.ofDevicePointer(Native.bufferAddress(bytes), z.shapeInfo));
            refuses("y is on the host, but x is on GPU 0", () -> DOT.into(x, Tensor.of(new float[3]), z));
            float[] host = {-1, -1};
            refuses("z is on the host, but x is on GPU 0", () -> ROW_SUMS.into(x, Tensor.of(host)));
            assertArrayEquals(new float[] {-1, -1}, host);
            Reference.reachabilityFence(bytes);
        }

        @Test
        void badOffsetsIdsAndKeysAreReportedOnce() {
            assertRefused("bad offsets", () -> Segments.ofOffsets(ints(0, 1, 3)).apply(SUM, x));
            assertRefused("ids out of order", () -> Segments.ofSortedIds(ints(1, 0), 2)
                    .apply(SUM, x));
            try (DeviceStream stream = DeviceStream.create(0)) {
                Segments.ofUnsortedIds(ints(0, 1), 1).into(SUM.on(stream), column(), first(z));
                assertRefused("ids out of range", () -> Segments.check(stream));
                Runs.into(SUM.on(stream), column(), ints(4, 5), first(z), null, first(indices));
                assertRefused("more runs of keys than z has rows", () -> Segments.check(stream));
                Segments.check(stream);
            }
            assertEquals(-1, valuesOf(z)[1]);
        }
    }

    @BeforeEach
    void makeOperands() {
        x = placed(Tensor.of(new float[] {1, 2, 3, 4, 5, 6}, 2, 3));
        z = placed(Tensor.of(new float[] {-1, -1}));
        indices = placed(Tensor.of(new long[] {-1, -1}));
    }

    @Test
    void aBadDescriptor() {
        refuses("rank 33 is outside 0 to 32", () -> ROW_SUMS.into(described(33), z));
        refuses("its rank needs 8 words", () -> ROW_SUMS.into(described(2, 2, 3, 3, 1), z));
        refuses("[2, -3] has a negative extent", () -> ROW_SUMS.into(described(2, 2, -3, 3, 1, FLOAT32, 0, 'c'), z));
        refuses("word 0 names none of the 13 types", () -> ROW_SUMS.into(described(2, 2, 3, 3, 1, 0, 0, 'c'), z));
        Tensor sparse = described(2, 2, 3, 3, 1, FLOAT32 | 2, 0, 'c');
        refuses("x has the options word 8194; expected a dense array", () -> ROW_SUMS.into(sparse, z));
        Tensor wide = described(2, 2, 3, 1L << 61, 1, FLOAT32, 0, 'c');
        refuses("expected offsets within 2^57 elements", () -> ROW_SUMS.into(wide, z));
    }

    @Test
    void aBadAxis() {
        refuses("axis 2, but x has rank 2; expected -2 to 1", () -> SUM.along(2).into(x, z));
        refuses(
                "axis -3, but x has rank 2",
                () -> Selection.largest(1).along(-3).into(x, z, indices));
        refuses("axes are [1], expected none or 0", () -> Segments.ofOffsets(ints(0, 1, 2))
                .into(ROW_SUMS, column(), z));
    }

    /** The enum Op leaves no way to write a bad opcode, so that one goes to the JNI entry itself. */
    @Test
    void aBadOp() {
        long[] words = Call.encode(ROW_SUMS, x, null, z);
        words[5] = 99;
        Object[] arrays = {x.memory.array, z.memory.array};
        refuses(
                "op_num is 99; expected 0 to 6",
                () -> Native.run(0, words, words.length, arrays[0], null, arrays[1], null, null));
        refuses("the op is norm2; expected sum, mean", () -> Segments.ofOffsets(ints(0, 1, 2))
                .into(Reduction.of(Op.NORM2), column(), z));
        refuses("sum has no companion", () -> ROW_SUMS.intoWithCompanion(x, z, indices));
        refuses(
                "params is missing; expected [p] for norm_p",
                () -> Reduction.of(Op.NORM_P).along(1).into(x, z));
        refuses(
                "expected [compare, eps, mode]",
                () -> Reduction.of(Op.FIRST_INDEX).along(1).into(x, indices));
    }

    @Test
    void aBadType() {
        refuses("z has the type int64; expected a float type for sum of float32", () -> ROW_SUMS.into(x, indices));
        refuses(
                "z has the type float32; expected int64 or int32",
                () -> Reduction.of(Op.ARGMAX).along(1).into(x, z));
        refuses("y has the type int32; expected x's type, float32", () -> DOT.into(x, ints(1, 2, 3), z));
        refuses("ids has the type float32; expected int64 or int32", () -> Segments.ofSortedIds(column(), 2)
                .into(SUM, column(), z));
    }

    @Test
    void aBadSecondOperand() {
        refuses("y is missing; dot takes two operands", () -> DOT.into(x, z));
        refuses("y is given, but sum takes one operand", () -> ROW_SUMS.into(x, x, z));
        Tensor transposed = x.view(0, new long[] {3, 2}, new long[] {1, 3});
        refuses("y has the shape [3, 2]; expected x's shape [2, 3]", () -> DOT.into(x, transposed, z));
        refuses("ids has the shape [3]; expected a vector of 2", () -> Segments.ofUnsortedIds(ints(0, 0, 1), 2)
                .into(SUM, column(), z));
    }

    @Test
    void aBadOutputShape() {
        refuses("z has the shape [2]; expected [3]", () -> SUM.along(0).into(x, z));
        refuses("values has the shape [2], expected [3]", () -> Selection.largest(3)
                .into(x, z, indices));
        refuses("k is 7; expected 0 to 6", () -> Selection.largest(7).into(x, z, indices));
        refuses("z has the shape [2], expected 3 rows", () -> Segments.ofSortedIds(ints(0, 1), 3)
                .into(SUM, column(), z));
    }

    @Test
    void anArgOpOfEmptyTads() {
        Tensor empty = x.view(0, new long[] {2, 0}, new long[] {3, 1});
        refuses(
                "argmax needs at least one element",
                () -> Reduction.of(Op.ARGMAX).along(1).into(empty, indices));
    }

    @Test
    void anOutputThatOverlaps() {
        refuses("overlaps x", () -> ROW_SUMS.into(x, column()));
        refuses("overlaps y", () -> Reduction.of(Op.DOT).into(column(), z, first(z)));
        refuses("overlaps z", () -> Reduction.of(Op.VARIANCE).along(1).intoWithCompanion(x, z, z));
        refuses("so its elements overlap", () -> ROW_SUMS.into(x, z.view(0, new long[] {2}, new long[] {0})));
    }

    @Test
    void aCountThatIsTooLarge() {
        refuses(
                "[2, 4611686018427387904] has 2^63 elements or more",
                () -> ROW_SUMS.into(x.view(0, new long[] {2, 1L << 62}, new long[2]), z));
        Tensor many = x.view(0, new long[] {1L << 32, 1}, new long[2]);
        refuses("expected fewer than 2^63 pairs", () -> DOT.allPairs().into(many, many, z));
        Tensor narrow = ints(-1);
        refuses("expected int64 for indices into TADs of 4294967296", () -> Reduction.of(Op.ARGMAX)
                .into(many, narrow));
        assertEquals(-1, valuesOf(narrow)[0]);
    }

    final void refuses(String cause, Executable call) {
        assertRefused(cause, call);
        assertArrayEquals(new double[] {1, 2, 3, 4, 5, 6}, valuesOf(x));
        assertArrayEquals(new double[] {-1, -1}, valuesOf(z));
        assertArrayEquals(new double[] {-1, -1}, valuesOf(indices));
    }

    final Tensor ints(int... values) {
        return placed(Tensor.of(values));
    }

    final Tensor column() {
        return x.view(0, new long[] {2}, new long[] {3});
    }

    static Tensor first(Tensor vector) {
        return vector.view(0, new long[] {1}, new long[] {1});
    }

    /** One float of host memory that passes for GPU 0's, which no public factory would allow. */
    static Tensor claimedByGpu(ByteBuffer bytes, int offset) {
        Memory memory = Memory.ofAddress(Native.bufferAddress(bytes) + offset, Float.BYTES, 0, () -> bytes.get(0));
        return Tensor.dense(memory, DataType.FLOAT32, new long[] {1});
    }

    /** Every caller is refused before the data is read. */
    private Tensor described(long... shapeInfo) {
        return onGpu() ? Tensor.ofDevicePointer(x.start(), shapeInfo) : Tensor.ofAddress(Long.BYTES, shapeInfo);
    }
}
