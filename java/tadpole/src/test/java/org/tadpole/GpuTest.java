package org.tadpole;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.tadpole.ReductionTest.assertRefused;

import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Gpu
class GpuTest {
    private static final Reduction SUM = Reduction.of(Op.SUM);
    private static final int MEGA = 1 << 20;

    @ParameterizedTest
    @EnumSource
    void everyOpGivesItsValue(Op op) {
        OpExample example = new OpExample(op);
        try (DeviceBuffer xs = DeviceBuffer.copyOf(0, Tensor.of(example.x));
                DeviceBuffer ys = example.y == null ? null : DeviceBuffer.copyOf(0, Tensor.of(example.y))) {
            Tensor y = ys == null ? null : Tensor.of(ys, DataType.FLOAT64);
            assertEquals(example.expected, example.reduction.toDouble(Tensor.of(xs, DataType.FLOAT64), y), 1e-13);
        }
    }

    @Test
    void selectionsAgreeWithTheHost() {
        Tensor host = Tensor.of(new Random(2).ints(300 * 40, 0, 100).toArray(), 300, 40);
        try (DeviceBuffer buffer = DeviceBuffer.copyOf(0, host)) {
            Tensor x = Tensor.of(buffer, DataType.INT32, 300, 40);
            Selection top = Selection.largest(5).along(0);
            assertArrayEquals(
                    top.apply(host).indices().toLongArray(),
                    top.apply(x).indices().toLongArray());
            Selection near = Selection.nearest(Op.MANHATTAN, 3).along(1);
            assertArrayEquals(
                    near.apply(host, host).values().toDoubleArray(),
                    near.apply(x, x).values().toDoubleArray());
            assertRefused("expected the host", () -> Partial.of(SUM, DataType.INT32, 40)
                    .update(x, 0));
        }
    }

    @Test
    void viewsAndBothResultsAgreeWithTheHost() {
        Tensor host = Tensor.of(new Random(1).ints(300 * 1001).toArray());
        long[] shape = {1000, 300};
        long[] strides = {1, 1001};
        try (DeviceBuffer buffer = DeviceBuffer.copyOf(0, host)) {
            Tensor x = Tensor.of(buffer, DataType.INT32).view(1, shape, strides);
            for (int[] axes : List.of(new int[] {}, new int[] {0}, new int[] {1})) {
                Reduction argmax = Reduction.of(Op.ARGMAX).along(axes);
                Reduction.Results expected = argmax.applyWithCompanion(host.view(1, shape, strides));
                Reduction.Results actual = argmax.applyWithCompanion(x);
                assertArrayEquals(
                        expected.result().toLongArray(), actual.result().toLongArray());
                assertArrayEquals(
                        expected.companion().toLongArray(), actual.companion().toLongArray());
            }
        }
    }

    @Test
    void threadsWorkOnStreamsOfTheirOwn() {
        IntStream.rangeClosed(1, 8).parallel().forEach(k -> {
            try (DeviceStream stream = DeviceStream.create(0);
                    DeviceBuffer x = DeviceBuffer.allocate(0, 4 * MEGA);
                    DeviceBuffer z = DeviceBuffer.allocate(0, 4)) {
                x.write(filled(k), stream);
                SUM.on(stream).into(Tensor.of(x, DataType.FLOAT32), Tensor.of(z, DataType.FLOAT32));
                stream.synchronize();
                FloatBuffer sum = TensorTest.direct(4).asFloatBuffer();
                z.read(Tensor.of(sum), stream);
                assertEquals(k * MEGA, sum.get(0));
            }
        });
    }

    @Test
    void foreignPointersAndStreamsAreUsedAndLeftOpen() {
        try (DeviceBuffer buffer = DeviceBuffer.copyOf(0, Tensor.of(new float[] {1, 2, 4, 8}));
                DeviceStream owner = DeviceStream.create(0)) {
            Tensor x = Tensor.ofDevicePointer(buffer.pointer() + 4, new long[] {1, 2, 2, 8192, 2, 99});
            assertEquals(0, x.device());
            try (DeviceStream wrapped = DeviceStream.wrap(0, owner.handle())) {
                assertEquals(10, SUM.on(wrapped).toDouble(x));
            }
            assertEquals(10, SUM.on(owner).toDouble(x));
        }
    }

    @Test
    void anEmptyBufferGivesTheEmptyValue() {
        try (DeviceBuffer buffer = DeviceBuffer.allocate(0, 0)) {
            Tensor x = Tensor.of(buffer, DataType.FLOAT32, 0, 2);
            assertArrayEquals(new double[] {0, 0}, SUM.along(0).apply(x).toDoubleArray());
            assertEquals(0, SUM.along(1).apply(x).length());
        }
    }

    @Test
    void misuseThrowsAndLeavesTheGpuUsable() {
        DeviceStream stream = DeviceStream.defaultOf(0);
        try (DeviceBuffer buffer = DeviceBuffer.copyOf(0, Tensor.of(new float[] {1, 2}))) {
            Tensor x = Tensor.of(buffer, DataType.FLOAT32);
            Tensor host = Tensor.of(new float[4]);
            assertRefused("dense", () -> buffer.write(host.view(0, new long[] {2}, new long[] {2}), stream));
            assertThrows(IndexOutOfBoundsException.class, () -> Tensor.of(buffer, DataType.FLOAT32, 3));
            assertThrows(IndexOutOfBoundsException.class, () -> buffer.read(host, stream));
            assertThrows(OutOfMemoryError.class, () -> DeviceBuffer.allocate(0, 1L << 50));
            assertThrows(RuntimeException.class, () -> DeviceBuffer.allocate(Tadpole.deviceCount(), 4));
            stream.close();
            assertThrows(IllegalStateException.class, () -> SUM.on(stream).toDouble(x));
            assertEquals(3, SUM.toDouble(x));
        }
    }

    @Test
    void closingABufferInUseEndsInAnExceptionAndNoWrongSum() throws InterruptedException {
        DeviceBuffer buffer = DeviceBuffer.copyOf(0, filled(1));
        Tensor x = Tensor.of(buffer, DataType.FLOAT32);
        CountDownLatch running = new CountDownLatch(10);
        CompletableFuture<?> caller = CompletableFuture.runAsync(() -> assertThrows(IllegalStateException.class, () -> {
            while (true) {
                running.countDown();
                assertEquals(MEGA, SUM.toDouble(x));
            }
        }));
        running.await(30, TimeUnit.SECONDS);
        buffer.close();
        caller.join();
        assertThrows(IllegalStateException.class, buffer::pointer);
    }

    private static Tensor filled(float value) {
        float[] data = new float[MEGA];
        Arrays.fill(data, value);
        return Tensor.of(data);
    }
}
