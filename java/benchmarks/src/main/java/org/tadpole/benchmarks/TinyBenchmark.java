package org.tadpole.benchmarks;

import java.util.Arrays;
import java.util.Map;
import java.util.function.Supplier;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.ReduceOp;
import org.nd4j.linalg.api.ops.impl.indexaccum.custom.ArgMax;
import org.nd4j.linalg.api.ops.impl.reduce.same.Sum;
import org.nd4j.linalg.api.ops.impl.summarystats.Variance;
import org.nd4j.linalg.factory.Nd4j;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Splits a call on a 4 x 4 array into ND4J's making of the op and its result, and the executioner's work. */
@State(Scope.Thread)
public class TinyBenchmark {
    static final String[] CALLS = {"sum", "var", "argMax"};

    @Param("")
    public String name;

    private final InWorkspace workspace = new InWorkspace();
    private final INDArray x = Nd4j.rand(DataType.FLOAT, 4, 4);
    private Supplier<Object> createOp;
    private DataType resultType;
    private Object readyOp;

    public TinyBenchmark() {}

    @Setup
    public void prepare() {
        Map<String, Supplier<Object>> ops = Map.of(
                "sum", () -> new Sum(x, 1),
                "var", () -> new Variance(x, 1),
                "argMax", () -> new ArgMax(new INDArray[] {x}, null, false, 1));
        createOp = ops.get(name);
        readyOp = createOp.get();
        resultType = execute(readyOp).dataType();
    }

    /** What the INDArray method does. */
    @Benchmark
    public Object whole() {
        return workspace.call(() -> execute(createOp.get()));
    }

    @Benchmark
    public Object making() {
        return workspace.call(() -> Arrays.asList(createOp.get(), Nd4j.createUninitialized(resultType, 4)));
    }

    /** The op already has its result array. */
    @Benchmark
    public Object executing() {
        return execute(readyOp);
    }

    private static INDArray execute(Object op) {
        return op instanceof CustomOp
                ? Nd4j.exec((CustomOp) op)[0]
                : Nd4j.getExecutioner().exec((ReduceOp) op);
    }
}
