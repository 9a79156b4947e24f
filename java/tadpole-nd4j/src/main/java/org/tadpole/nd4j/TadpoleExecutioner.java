package org.tadpole.nd4j;

import java.util.List;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.IndexAccumulation;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.ops.ReduceOp;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;
import org.nd4j.linalg.cpu.nativecpu.ops.NativeOpExecutioner;
import org.nd4j.linalg.profiler.OpProfiler;
import org.nd4j.linalg.profiler.ProfilerConfig;

/**
 * ND4J's CPU executioner, with reductions sent to Tadpole. Every reduction of ND4J and SameDiff ends in one of the
 * methods overridden here, each of which calls the same profiler hooks as the one it replaces.
 */
public class TadpoleExecutioner extends NativeOpExecutioner {
    /** ND4J calls this while it initialises, when no array can be made yet. */
    public TadpoleExecutioner() {}

    @Override
    public INDArray exec(ReduceOp op, OpContext context) {
        checkForCompression(op);
        INDArray x = getX(op, context);
        INDArray supplied = suppliedZ(op, context);
        LegacyCall call = LegacyCall.of(op, context, x, getY(op, context), supplied);
        if (call == null) {
            Counters.countPassedOn(op.opName());
            return super.exec(op, context);
        }
        INDArray z = supplied != null ? supplied : createZ(call, op, context);
        hookIn(op, x, call);
        call.run(z);
        Counters.countHandled(op.opName());
        return z; // Stock calls no closing hook here, and doing so would add NaN panics.
    }

    @Override
    public INDArray exec(IndexAccumulation op, OpContext context) {
        checkForCompression(op);
        INDArray x = getX(op, context);
        INDArray supplied = suppliedZ(op, context);
        LegacyCall call = LegacyCall.of(op, x, supplied);
        if (call == null) {
            Counters.countPassedOn(op.opName());
            return super.exec(op, context);
        }
        INDArray z = supplied != null ? supplied : createZ(call, op, context);
        long start = hookIn(op, x, call);
        call.run(z);
        Counters.countHandled(op.opName());
        profilingConfigurableHookOut(op, context, start);
        return z;
    }

    /** Skips stock's native shape function and context. What it declines comes back through the other overload. */
    @Override
    public INDArray[] exec(CustomOp op) {
        CustomCall call = CustomOps.isKnown(op) ? CustomOps.translate(op, new CustomArguments(op, null)) : null;
        if (call == null) {
            return super.exec(op);
        }
        if (op.numOutputArguments() == 0) {
            op.addOutputArgument(call.createOutputs());
        }
        return run(call, op, null, op.outputArguments());
    }

    @Override
    public INDArray[] exec(CustomOp op, OpContext context) {
        if (context != null && CustomOps.isKnown(op)) {
            CustomArguments arguments = new CustomArguments(op, context);
            CustomCall call = arguments.outputs.isEmpty() ? null : CustomOps.translate(op, arguments);
            if (call != null) {
                return run(call, op, context, arguments.outputs);
            }
            Counters.countPassedOn(op.opName());
        }
        return super.exec(op, context);
    }

    /** SameDiff makes outputs by this, and stock's shape function misreads top_k's arguments. */
    @Override
    public List<LongShapeDescriptor> calculateOutputShape(CustomOp op, OpContext context) {
        CustomTopK topK =
                CustomTopK.NAME.equals(op.opName()) ? CustomTopK.ofInputs(new CustomArguments(op, context)) : null;
        return topK == null ? super.calculateOutputShape(op, context) : topK.outputShapes();
    }

    private INDArray[] run(CustomCall call, CustomOp op, OpContext context, List<INDArray> outputs) {
        long start = profilingConfigurableHookIn(op, context);
        call.run(outputs);
        Counters.countHandled(op.opName());
        profilingConfigurableHookOut(op, context, start);
        return outputs.toArray(new INDArray[0]);
    }

    /** Many constructors set z to x, to say that there is none. */
    private INDArray suppliedZ(Op op, OpContext context) {
        INDArray z = getZ(op, context);
        return z == getX(op, context) ? null : z;
    }

    private INDArray createZ(LegacyCall call, Op op, OpContext context) {
        INDArray z = call.createOutput();
        setZ(z, op, context);
        return z;
    }

    /** Looking up the TAD is dear, and only one of the profiler's settings reads it. */
    private long hookIn(Op op, INDArray x, LegacyCall call) {
        ProfilerConfig config = OpProfiler.getInstance().getConfig();
        boolean wantsTad = config != null && config.isNotOptimalTAD() && !x.isEmpty();
        DataBuffer tad =
                wantsTad ? getTADManager().getTADOnlyShapeInfo(x, call.axes).getFirst() : null;
        return profilingConfigurableHookIn(op, tad);
    }
}
