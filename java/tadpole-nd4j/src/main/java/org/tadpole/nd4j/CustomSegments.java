package org.tadpole.nd4j;

import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.List;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.tadpole.Op;
import org.tadpole.Reduction;
import org.tadpole.Segments;
import org.tadpole.Tensor;

/** The segment ops, whose inputs are the data and an id for each of its rows. */
final class CustomSegments implements CustomCall {
    private final Op op;
    private final boolean sorted;
    private final INDArray x;
    private final INDArray ids;
    private final long[] shape;

    private CustomSegments(Op op, boolean sorted, CustomArguments arguments, long count) {
        this.op = op;
        this.sorted = sorted;
        this.x = arguments.inputs.get(0);
        this.ids = arguments.inputs.get(1);
        this.shape = x.shape().clone();
        shape[0] = count;
    }

    /** The last id gives the number of segments. If it is negative, the engine refuses it. */
    static CustomCall sorted(Op op, CustomArguments arguments) {
        if (arguments.inputs.size() != 2 || !takesInputs(op, arguments.inputs)) {
            return null;
        }
        INDArray ids = arguments.inputs.get(1);
        return of(op, true, arguments, Math.max(ids.getLong(ids.length() - 1), 0) + 1);
    }

    /** The number of segments is input 2, or else the integer argument. */
    static CustomCall unsorted(Op op, CustomArguments arguments) {
        List<INDArray> inputs = arguments.inputs;
        long count = 0;
        if (inputs.size() == 3 && inputs.get(2).length() == 1 && inputs.get(2).isZ()) {
            count = inputs.get(2).getLong(0);
        } else if (inputs.size() == 2 && arguments.integers().length > 0) {
            count = arguments.integers()[0];
        }
        return count > 0 && takesInputs(op, inputs) ? of(op, false, arguments, count) : null;
    }

    @Override
    public INDArray[] createOutputs() {
        return new INDArray[] {Nd4j.createUninitialized(x.dataType(), shape, x.ordering())};
    }

    @Override
    public void run(List<INDArray> outputs) {
        try {
            Tensor list = Operands.tensorOf(ids);
            Tensor z = Operands.tensorOf(outputs.get(0));
            Segments segments = sorted ? Segments.ofSortedIds(list, shape[0]) : Segments.ofUnsortedIds(list, shape[0]);
            segments.into(Reduction.of(op).skipNan().threads(Threads.forReading(x, 1)), Operands.tensorOf(x), z);
            MissingSegments.fill(op, sorted, ids, z);
        } finally {
            // ND4J frees an array's memory once its buffer is unreachable.
            Reference.reachabilityFence(this);
            Reference.reachabilityFence(outputs);
        }
    }

    private static boolean takesInputs(Op op, List<INDArray> inputs) {
        INDArray x = inputs.get(0);
        INDArray ids = inputs.get(1);
        boolean typesFit = (x.isR() || x.isZ() && op != Op.MEAN) && Operands.isIndexType(ids.dataType());
        return typesFit && !x.isEmpty() && x.rank() > 0 && ids.isVectorOrScalar() && ids.length() == x.size(0);
    }

    private static CustomCall of(Op op, boolean sorted, CustomArguments arguments, long count) {
        CustomSegments call = new CustomSegments(op, sorted, arguments, count);
        List<INDArray> outputs = arguments.outputs;
        boolean fits = outputs.size() == 1
                && outputs.get(0).dataType() == call.x.dataType()
                && Arrays.equals(outputs.get(0).shape(), call.shape);
        return count <= Integer.MAX_VALUE && (outputs.isEmpty() || fits) ? call : null;
    }
}
