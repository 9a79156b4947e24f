package org.tadpole.benchmarks;

import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.ops.ReduceOp;
import org.nd4j.linalg.cpu.nativecpu.ops.NativeOpExecutioner;
import org.tadpole.nd4j.TadpoleExecutioner;

/**
 * Executioners, for ND4J's property opexec, that add up the time of a program's reductions and print it at exit. That
 * time includes the making of each result.
 */
public final class TimedExecutioner {
    private static final LongAdder CALLS = new LongAdder();
    private static final LongAdder NANOSECONDS = new LongAdder();

    static {
        Runtime.getRuntime()
                .addShutdownHook(new Thread(() -> System.out.printf(
                        "reductions %d%nreduction_ms %d%n", CALLS.sum(), NANOSECONDS.sum() / 1_000_000)));
    }

    private TimedExecutioner() {}

    public static final class Stock extends NativeOpExecutioner {
        public Stock() {}

        @Override
        public INDArray exec(ReduceOp op, OpContext context) {
            return timed(() -> super.exec(op, context));
        }

        @Override
        public INDArray[] exec(CustomOp op) {
            return isReduction(op) ? timed(() -> super.exec(op)) : super.exec(op);
        }
    }

    public static final class Tadpole extends TadpoleExecutioner {
        public Tadpole() {}

        @Override
        public INDArray exec(ReduceOp op, OpContext context) {
            return timed(() -> super.exec(op, context));
        }

        @Override
        public INDArray[] exec(CustomOp op) {
            return isReduction(op) ? timed(() -> super.exec(op)) : super.exec(op);
        }
    }

    private static boolean isReduction(CustomOp op) {
        String name = op.opName();
        return name.startsWith("arg") || name.startsWith("reduce_") || name.equals("moments");
    }

    private static <T> T timed(Supplier<T> reduction) {
        long start = System.nanoTime();
        T result = reduction.get();
        NANOSECONDS.add(System.nanoTime() - start);
        CALLS.increment();
        return result;
    }
}
