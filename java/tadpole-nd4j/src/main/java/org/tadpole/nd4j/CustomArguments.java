package org.tadpole.nd4j;

import java.util.List;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.shape.Shape;

/** A custom op's arrays and arguments, which are in its context if it has one, and otherwise in the op. */
final class CustomArguments {
    final List<INDArray> inputs;
    final List<INDArray> outputs;
    final CustomOp op;
    private final OpContext context;

    CustomArguments(CustomOp op, OpContext context) {
        this.op = op;
        this.context = context;
        this.inputs = context == null ? op.inputArguments() : context.getInputArrays();
        this.outputs = context == null ? op.outputArguments() : context.getOutputArrays();
    }

    /** A switch: the boolean argument at this index, else the floating one, else off. */
    boolean flag(int index) {
        if (context == null) {
            return index < op.numBArguments() ? op.bArgs()[index] : floatingFlag(index);
        }
        List<Boolean> flags = context.getBArguments();
        return index < flags.size() ? flags.get(index) : floatingFlag(index);
    }

    boolean floatingFlag(int index) {
        if (context == null) {
            return index < op.numTArguments() && op.tArgs()[index] != 0;
        }
        List<Double> values = context.getTArguments();
        return index < values.size() && values.get(index) != 0;
    }

    long[] integers() {
        return context == null ? op.iArgs() : toArray(context.getIArguments());
    }

    DataType typeOr(DataType fallback) {
        List<DataType> types = context == null ? List.of(op.dArgs()) : context.getDArguments();
        return types.isEmpty() ? fallback : types.get(0);
    }

    /**
     * The axes of input 0, sorted and without negatives, from the integer arguments or input 1. Null where stock's ops
     * differ on what is meant: both are given, input 1 is empty, or a scalar has axes.
     */
    int[] axes() {
        long[] given = integers();
        if (inputs.size() > 1) {
            INDArray list = inputs.get(1);
            if (given.length > 0 || list.isEmpty() || !list.isZ() || !list.isVectorOrScalar()) {
                return null;
            }
            given = list.toLongVector();
        }
        int[] axes = new int[given.length];
        for (int i = 0; i < axes.length; i++) {
            axes[i] = Math.toIntExact(given[i]);
        }
        int rank = inputs.get(0).rank();
        return rank == 0 && !Shape.wholeArrayDimension(axes) ? null : Shape.normalizeAxis(rank, axes);
    }

    private static long[] toArray(List<Long> values) {
        long[] array = new long[values.size()];
        for (int i = 0; i < array.length; i++) {
            array[i] = values.get(i);
        }
        return array;
    }
}
