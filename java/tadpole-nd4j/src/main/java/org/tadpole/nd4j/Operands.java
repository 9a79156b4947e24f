package org.tadpole.nd4j;

import java.lang.ref.Reference;
import java.util.EnumSet;
import java.util.Set;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.cpu.nativecpu.buffer.BaseCpuDataBuffer;
import org.nd4j.linalg.factory.Nd4j;
import org.tadpole.Reduction;
import org.tadpole.Tensor;

/** Runs reductions on ND4J's arrays, in place. */
final class Operands {
    private static final Set<DataType> UNSUPPORTED = EnumSet.of(DataType.UTF8, DataType.COMPRESSED, DataType.UNKNOWN);

    private Operands() {}

    static boolean isSupported(INDArray array) {
        return !UNSUPPORTED.contains(array.dataType());
    }

    static boolean isIndexType(DataType type) {
        return type == DataType.INT64 || type == DataType.INT32;
    }

    /** Whether a supplied output can take a result of this shape. Like stock, it asks only for the length. */
    static boolean canHold(INDArray z, long[] shape) {
        return isSupported(z) && z.length() == lengthOf(shape);
    }

    static long lengthOf(long[] shape) {
        long length = 1;
        for (long extent : shape) {
            length *= extent;
        }
        return length;
    }

    /** y and the companion may be null. The outputs have the result's length. */
    static void reduce(Reduction reduction, INDArray x, INDArray y, INDArray z, INDArray companion) {
        try {
            run(reduction, x, y, z, companion);
        } catch (IllegalArgumentException refusal) {
            // Stock accepts outputs that the engine refuses: those of other extents, and those that overlap an input.
            // Any other cause is thrown again from here, with the outputs still untouched.
            long[] shape = reduction.outputShape(tensorOf(x), tensorOf(y));
            if (!canHold(z, shape)) {
                throw refusal;
            }
            INDArray first = Nd4j.createUninitialized(z.dataType(), shape, 'c');
            INDArray second = companion == null ? null : Nd4j.createUninitialized(companion.dataType(), shape, 'c');
            run(reduction, x, y, first, second);
            z.assign(first.reshape('c', z.shape()));
            if (companion != null) {
                companion.assign(second.reshape('c', companion.shape()));
            }
        }
    }

    private static void run(Reduction reduction, INDArray x, INDArray y, INDArray z, INDArray companion) {
        try {
            if (companion == null) {
                reduction.into(tensorOf(x), tensorOf(y), tensorOf(z));
            } else {
                reduction.intoWithCompanion(tensorOf(x), tensorOf(z), tensorOf(companion));
            }
        } finally {
            // ND4J frees an array's memory once its buffer is unreachable.
            Reference.reachabilityFence(x);
            Reference.reachabilityFence(y);
            Reference.reachabilityFence(z);
            Reference.reachabilityFence(companion);
        }
    }

    static Tensor tensorOf(INDArray array) {
        if (array == null) {
            return null;
        }
        // The profiler's hook checks this too, but not for a legacy op's context.
        if (array.wasClosed()) {
            throw new IllegalStateException("an array was closed before the call");
        }
        return Tensor.ofAddress(array.isEmpty() ? 0 : addressOf(array), array.shapeInfoJava());
    }

    /** This is the pointer that stock's native code reads. It includes a view's offset. */
    private static long addressOf(INDArray array) {
        return ((BaseCpuDataBuffer) array.data())
                .getOpaqueDataBuffer()
                .primaryBuffer()
                .address();
    }
}
