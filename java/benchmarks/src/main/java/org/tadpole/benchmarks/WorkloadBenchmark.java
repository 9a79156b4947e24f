package org.tadpole.benchmarks;

import java.io.File;
import java.io.IOException;
import java.util.Arrays;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.tadpole.Reduction;
import org.tadpole.Tensor;

/** Times one workload. Stock's plain build records each result in float64, and Tadpole's is checked against it. */
@State(Scope.Thread)
public class WorkloadBenchmark {
    @Param("")
    public String name;

    private Workload workload;
    private INDArray x;
    private INDArray y;
    private InWorkspace workspace;
    private INDArray z;
    private Runnable plainCall;

    public WorkloadBenchmark() {}

    @Setup
    public void createInputs() throws IOException {
        workload = Workload.all().get(name);
        x = workload.createX();
        y = workload.createY();
        workspace = new InWorkspace();
        File reference = new File(JmhRun.references(), name);
        if (JmhRun.contestant() == Contestant.STOCK) {
            INDArray exact = workload.call(x.castTo(DataType.DOUBLE), y == null ? null : y.castTo(DataType.DOUBLE));
            Nd4j.saveBinary(exact.castTo(DataType.DOUBLE), reference);
        } else if (JmhRun.contestant() == Contestant.TADPOLE) {
            INDArray expected = Nd4j.readBinary(reference);
            z = workload.call(x, y);
            check(z, expected);
            Reduction reduction = workload.reduction();
            Tensor[] operands = {tensorOf(x), y == null ? null : tensorOf(y), tensorOf(z.assign(0))};
            plainCall = () -> reduction.into(operands[0], operands[1], operands[2]);
            plainCall.run();
            check(z, expected);
        }
    }

    @Benchmark
    public INDArray call() {
        return workspace.call(() -> workload.call(x, y));
    }

    /** The plain API on the same memory, into a result that is ready. */
    @Benchmark
    public void plain() {
        plainCall.run();
    }

    /** ND4J frees native memory only when the collector runs. */
    @TearDown
    public void freeInputs() {
        x = null;
        y = null;
        z = null;
        System.gc();
    }

    private static Tensor tensorOf(INDArray array) {
        return Tensor.ofAddress(array.data().addressPointer().address(), array.shapeInfoJava());
    }

    private void check(INDArray result, INDArray reference) {
        double[] actual = result.castTo(DataType.DOUBLE).dup('c').data().asDouble();
        double[] expected = reference.dup('c').data().asDouble();
        // Errors are relative to the largest result, since sums of these values cancel.
        double scale = Arrays.stream(expected).map(Math::abs).max().orElseThrow();
        double error = !result.isR() ? 0 : scale * (result.dataType().width() == 2 ? 0x1p-8 : 1e-4);
        for (int i = 0; i < expected.length; i++) {
            if (actual.length != expected.length || !(Math.abs(actual[i] - expected[i]) <= error)) {
                throw new IllegalStateException(name + ": result " + i + " is not " + expected[i]);
            }
        }
    }
}
