package org.tadpole.benchmarks;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.tadpole.Op;
import org.tadpole.Reduction;
import org.tadpole.Tensor;

/** A sum of 512 floats through the plain API. */
@State(Scope.Thread)
public class PlainBenchmark {
    private static final int LENGTH = 512;

    private final float[] data = new float[LENGTH];
    private final Reduction sum = Reduction.of(Op.SUM);
    private final Tensor onHeap = Tensor.of(data);
    private final Tensor direct;

    public PlainBenchmark() {
        Arrays.fill(data, 1);
        ByteBuffer bytes = ByteBuffer.allocateDirect(Float.BYTES * LENGTH).order(ByteOrder.nativeOrder());
        direct = Tensor.of(bytes.asFloatBuffer().put(data).flip());
        if (sum.toDouble(onHeap) != LENGTH || sum.toDouble(direct) != LENGTH) {
            throw new IllegalStateException("the sum is wrong");
        }
    }

    @Benchmark
    public double array() {
        return sum.toDouble(onHeap);
    }

    @Benchmark
    public double arrayWithSetUp() {
        return Reduction.of(Op.SUM).toDouble(Tensor.of(data));
    }

    @Benchmark
    public double directBuffer() {
        return sum.toDouble(direct);
    }

    @Benchmark
    public float javaLoop() {
        float total = 0;
        for (float value : data) {
            total += value;
        }
        return total;
    }
}
