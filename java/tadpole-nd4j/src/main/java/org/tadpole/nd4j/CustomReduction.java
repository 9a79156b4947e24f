package org.tadpole.nd4j;

import java.util.List;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.factory.Nd4j;
import org.tadpole.Op;
import org.tadpole.Reduction;

/** The custom ops that reduce input 0 along axes, with stock's rules for their arguments and outputs. */
final class CustomReduction implements CustomCall {
    private final Reduction reduction;
    private final INDArray x;
    private final DataType type;
    private final long[] shape;
    private final int outputCount;

    private CustomReduction(Reduction reduction, INDArray x, DataType type, long[] shape, int outputCount) {
        this.reduction = reduction;
        this.x = x;
        this.type = type;
        this.shape = shape;
        this.outputCount = outputCount;
    }

    static CustomCall index(Op op, CustomArguments arguments) {
        DataType type = suppliedTypeOr(arguments, arguments.typeOr(DataType.INT64));
        return Operands.isIndexType(type) ? of(Reduction.of(op), arguments, type, arguments.flag(0), 1) : null;
    }

    /** The output has x's type. */
    static CustomCall anyType(Op op, CustomArguments arguments) {
        return of(Reduction.of(op), arguments, inputType(arguments), arguments.flag(0), 1);
    }

    static CustomCall floating(Op op, CustomArguments arguments) {
        return ofFloating(Reduction.of(op), arguments, arguments.flag(0), 1);
    }

    /** Unlike the legacy ops, these are not bias-corrected by default. */
    static CustomCall spread(Op op, CustomArguments arguments) {
        return ofFloating(Reduction.of(op).biasCorrected(arguments.flag(1)), arguments, arguments.flag(0), 1);
    }

    static CustomCall logSumExp(CustomArguments arguments) {
        return ofFloating(Reduction.of(Op.LOGSUMEXP), arguments, arguments.floatingFlag(0), 1);
    }

    /** The outputs are the mean and the uncorrected variance. */
    static CustomCall moments(CustomArguments arguments) {
        return ofFloating(Reduction.of(Op.VARIANCE).biasCorrected(false), arguments, arguments.flag(0), 2);
    }

    @Override
    public INDArray[] createOutputs() {
        boolean followsX = !isIndex(reduction) && outputCount == 1 && shape.length > 0;
        INDArray[] outputs = new INDArray[outputCount];
        for (int i = 0; i < outputCount; i++) {
            outputs[i] = Nd4j.createUninitialized(type, shape, followsX ? x.ordering() : 'c');
        }
        return outputs;
    }

    @Override
    public void run(List<INDArray> outputs) {
        INDArray mean = outputCount == 2 ? outputs.get(0) : null;
        Operands.reduce(reduction, x, null, outputs.get(outputCount - 1), mean);
    }

    private static CustomCall ofFloating(Reduction reduction, CustomArguments arguments, boolean keepDims, int count) {
        DataType xType = inputType(arguments);
        DataType type = suppliedTypeOr(arguments, xType);
        boolean allowed = type.isFPType() && (type == xType || reduction.op().family() != Op.Family.REDUCE_SAME);
        return allowed ? of(reduction, arguments, type, keepDims, count) : null;
    }

    /** Empty inputs are left to stock, whose shape functions each have their own rule for them. */
    private static CustomCall of(
            Reduction reduction, CustomArguments arguments, DataType type, boolean keepDims, int outputCount) {
        if (arguments.inputs.isEmpty()) {
            return null;
        }
        INDArray x = arguments.inputs.get(0);
        int[] axes = x.isEmpty() || !Operands.isSupported(x) ? null : arguments.axes();
        if (axes == null || !arguments.outputs.isEmpty() && arguments.outputs.size() != outputCount) {
            return null;
        }
        // Without axes, an index or the result of a vector is a scalar, whatever keepDims says.
        boolean scalar = Shape.wholeArrayDimension(axes) && (isIndex(reduction) || x.rank() == 1);
        long[] shape = Shape.reductionShape(x, axes, true, keepDims && !scalar);
        for (INDArray output : arguments.outputs) {
            if (output.dataType() != type || !Operands.canHold(output, shape)) {
                return null;
            }
        }
        Reduction settled = reduction.skipNan().along(axes).threads(Threads.forReading(x, 1));
        return new CustomReduction(settled, x, type, shape, outputCount);
    }

    private static boolean isIndex(Reduction reduction) {
        return reduction.op().family() == Op.Family.INDEX_REDUCE;
    }

    private static DataType inputType(CustomArguments arguments) {
        return arguments.inputs.isEmpty()
                ? DataType.UNKNOWN
                : arguments.inputs.get(0).dataType();
    }

    private static DataType suppliedTypeOr(CustomArguments arguments, DataType fallback) {
        return arguments.outputs.isEmpty() ? fallback : arguments.outputs.get(0).dataType();
    }
}
