package org.tadpole.nd4j;

import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.List;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.transforms.custom.TopK;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;
import org.nd4j.linalg.factory.Nd4j;
import org.tadpole.Selection;

/** The k largest along the last axis. They always come sorted, which a request for no order allows. */
final class CustomTopK implements CustomCall {
    static final String NAME = "top_k";

    private final INDArray x;
    private final long k;
    private final long[] shape;

    private CustomTopK(INDArray x, long k) {
        if (k < 1 || k > x.size(-1)) {
            throw new IllegalArgumentException("top_k's k is " + k + ", expected 1 to " + x.size(-1));
        }
        this.x = x;
        this.k = k;
        this.shape = x.shape().clone();
        shape[shape.length - 1] = k;
    }

    static CustomCall of(CustomArguments arguments) {
        CustomTopK call = ofInputs(arguments);
        return call == null || arguments.outputs.isEmpty() || call.fits(arguments.outputs) ? call : null;
    }

    /** The class TopK passes the integers (sorted, k), whereas by name the one integer is k. */
    static CustomTopK ofInputs(CustomArguments arguments) {
        if (arguments.inputs.size() != 1) {
            return null;
        }
        INDArray x = arguments.inputs.get(0);
        long[] integers = arguments.integers();
        boolean known = arguments.op instanceof TopK ? integers.length == 2 : integers.length <= 1;
        if (!known || x.isEmpty() || x.rank() == 0 || !Operands.isSupported(x)) {
            return null;
        }
        return new CustomTopK(x, integers.length == 0 ? 1 : integers[integers.length - 1]);
    }

    List<LongShapeDescriptor> outputShapes() {
        return Arrays.asList(
                LongShapeDescriptor.fromShape(shape, x.dataType()),
                LongShapeDescriptor.fromShape(shape, DataType.INT64));
    }

    @Override
    public INDArray[] createOutputs() {
        return new INDArray[] {
            Nd4j.createUninitialized(x.dataType(), shape, x.ordering()),
            Nd4j.createUninitialized(DataType.INT64, shape, x.ordering())
        };
    }

    @Override
    public void run(List<INDArray> outputs) {
        try {
            Selection.largest(k)
                    .along(-1)
                    .skipNan()
                    .threads(Threads.forReading(x, 1))
                    .into(Operands.tensorOf(x), Operands.tensorOf(outputs.get(0)), Operands.tensorOf(outputs.get(1)));
        } finally {
            // ND4J frees an array's memory once its buffer is unreachable.
            Reference.reachabilityFence(x);
            Reference.reachabilityFence(outputs);
        }
    }

    /** Outputs of another shape are refused by the engine: stock would fill them with the wrong winners. */
    private boolean fits(List<INDArray> outputs) {
        return outputs.size() == 2
                && outputs.get(0).dataType() == x.dataType()
                && Operands.isIndexType(outputs.get(1).dataType());
    }
}
