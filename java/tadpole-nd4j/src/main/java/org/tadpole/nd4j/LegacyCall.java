package org.tadpole.nd4j;

import java.util.Arrays;
import java.util.EnumSet;
import java.util.Set;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.BaseReduceOp;
import org.nd4j.linalg.api.ops.IndexAccumulation;
import org.nd4j.linalg.api.ops.Op.Type;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.ops.ReduceOp;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.factory.Nd4j;
import org.tadpole.Op;
import org.tadpole.Reduction;

/**
 * A legacy op with its inputs, and the type and shape that ND4J gives its result. The factories return null where stock
 * should run the op, which includes a supplied z of the wrong size: stock has the exception that programs expect.
 */
final class LegacyCall {
    /** Stock gives these x's own shape when a vector is reduced along its axis of extent 1. */
    private static final Set<Op> KEEP_VECTOR_SHAPE =
            EnumSet.of(Op.NORM1, Op.NORM2, Op.NORM_MAX, Op.VARIANCE, Op.STDDEV);

    final int[] axes;
    private final Reduction reduction;
    private final INDArray x;
    private final INDArray y;
    private final DataType type;
    private final long[] shape;

    private LegacyCall(Reduction reduction, INDArray x, INDArray y, int[] axes, DataType type, long[] shape) {
        this.reduction = reduction.along(axes);
        this.x = x;
        this.y = y;
        this.axes = axes;
        this.type = type;
        this.shape = shape;
    }

    /** z is null unless the caller supplied one. */
    static LegacyCall of(IndexAccumulation op, INDArray x, INDArray z) {
        Reduction reduction = LegacyOps.translate(op);
        if (reduction == null || x == null || x.isEmpty() || !Operands.isSupported(x)) {
            return null;
        }
        int[] axes = axesOf(op.dimensions(), x);
        long[] shape = Shape.reductionShape(x, axes, true, op.isKeepDims());
        if (z != null && (z.dataType() != DataType.INT64 || !Arrays.equals(shape, z.shape()))) {
            return null;
        }
        return new LegacyCall(reduction.threads(Threads.forReading(x, 1)), x, null, axes, DataType.INT64, shape);
    }

    static LegacyCall of(ReduceOp op, OpContext context, INDArray x, INDArray y, INDArray z) {
        Reduction reduction = LegacyOps.translate(op);
        if (x != null && y != null && op.getOpType() == Type.REDUCE3 && x.dataType() != y.dataType()) {
            // Whoever is to run it: stock would read y's bytes as x's type.
            throw new IllegalArgumentException("y has type " + y.dataType() + ", expected x's " + x.dataType());
        }
        if (reduction == null || x == null || !Operands.isSupported(x)) {
            return null;
        }
        op.validateDataTypes(context);
        DataType type = z != null ? z.dataType() : context == null ? op.resultType() : op.resultType(context);
        Op.Family family = reduction.op().family();
        if (family == Op.Family.SUMMARY_STATS && !type.isFPType()) {
            return null;
        }
        LegacyCall call =
                family == Op.Family.REDUCE3 ? ofPair(op, reduction, x, y, type) : ofOne(op, reduction, x, type);
        // An empty result leaves nothing to compute.
        if (call == null || Operands.lengthOf(call.shape) == 0 || z != null && !Operands.canHold(z, call.shape)) {
            return null;
        }
        return call;
    }

    INDArray createOutput() {
        return Nd4j.createUninitialized(type, shape);
    }

    void run(INDArray z) {
        Operands.reduce(reduction, x, y, z, null);
    }

    private static LegacyCall ofOne(ReduceOp op, Reduction reduction, INDArray x, DataType type) {
        int[] axes = axesOf(op.dimensions(), x);
        long[] shape = Shape.reductionShape(x, axes, true, op.isKeepDims());
        boolean nothingMerges = x.length() > 1 && x.length() == Operands.lengthOf(shape);
        if (nothingMerges && x.isVector() && KEEP_VECTOR_SHAPE.contains(reduction.op())) {
            shape = x.shape().clone();
        }
        return new LegacyCall(reduction.threads(Threads.forReading(x, 1)), x, null, axes, type, shape);
    }

    /** Stock pairs elements by their row-major position, so it asks less of the two shapes than the engine does. */
    private static LegacyCall ofPair(ReduceOp op, Reduction measure, INDArray x, INDArray y, DataType type) {
        if (y == null) {
            return null;
        }
        boolean allPairs = op instanceof BaseReduceOp && ((BaseReduceOp) op).isComplexAccumulation();
        INDArray longer = y.length() > x.length() && !allPairs ? y : x;
        // ND4J has counted negative axes from the end of x, so a longer y needs them as the caller gave them.
        int[] given = longer != x && op instanceof BaseReduceOp ? ((BaseReduceOp) op).getDimensions() : null;
        int[] axes = given == null ? axesOf(op.dimensions(), longer) : Shape.normalizeAxis(y.rank(), given);
        if (allPairs) {
            if (x.isEmpty() || y.isEmpty()) {
                return null;
            }
            long[] shape = {x.tensorsAlongDimension(axes), y.tensorsAlongDimension(axes)};
            return new LegacyCall(measure.allPairs().threads(Threads.forReading(x, shape[1])), x, y, axes, type, shape);
        }
        Reduction reduction = measure.threads(Threads.forReading(longer, 2));
        long[] shape = Shape.reductionShape(longer, axes, true, op.isKeepDims());
        if (x.length() != y.length()) {
            return longer == x
                    ? new LegacyCall(reduction, x, flattened(y), axes, type, shape)
                    : new LegacyCall(reduction, flattened(x), y, axes, type, shape);
        }
        if (Arrays.equals(x.shape(), y.shape())) {
            return new LegacyCall(reduction, x, y, axes, type, shape);
        }
        if (Operands.lengthOf(shape) == 1 && !x.isEmpty()) {
            return new LegacyCall(reduction, x, y.reshape('c', x.shape()), axes, type, shape);
        }
        return null;
    }

    private static INDArray flattened(INDArray tad) {
        return tad.isEmpty() || tad.isVectorOrScalar() ? tad : tad.reshape('c', new long[] {tad.length()});
    }

    /** Sorted and without negatives. The op's own int[] of axes is not always filled. */
    private static int[] axesOf(INDArray dimensions, INDArray x) {
        return Shape.normalizeAxis(x.rank(), dimensions == null ? null : dimensions.toIntVector());
    }
}
