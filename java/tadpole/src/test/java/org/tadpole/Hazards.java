package org.tadpole;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;

/** The ways in which JNI libraries go wrong. {@link HazardsTest} runs each in a JVM of its own. */
final class Hazards {
    private static final Reduction SUM = Reduction.of(Op.SUM);
    private static final int REPEATS = 2048;
    private static final double SERIES_SUM = 0.69314968;

    /** The documented bound: 64 u times the sum of the absolute terms, which is under 13. */
    private static final double SERIES_ERROR = 64 * 0x1p-24 * 13;

    private Hazards() {}

    public static void main(String[] arguments) throws Exception {
        Hazards.class.getDeclaredMethod(arguments[0]).invoke(null);
    }

    static void longsStayExact() {
        long big = 1L << 53;
        Tensor x = Tensor.of(new long[] {big, big + 1});
        Reduction count = Reduction.of(Op.MATCH_CONDITION);
        assertEquals(1, Reduction.of(Op.ARGMAX).toLong(x));
        assertEquals(9007199254740993L, Reduction.of(Op.MAX).toLong(x));
        assertEquals(18014398509481985L, SUM.toLong(x));
        assertEquals(18014398509481985L, SUM.apply(x).getLong(0));
        assertEquals(1, count.where(Match.EQUAL, big + 1).toLong(x));
        assertEquals(
                1,
                Reduction.of(Op.FIRST_INDEX)
                        .where(Match.GREATER_OR_EQUAL, big + 1)
                        .toLong(x));

        Tensor unsigned = Tensor.of(new long[] {-1, -2, 5}).as(DataType.UINT64);
        assertEquals(
                1,
                count.where(Match.GREATER, new BigInteger("18446744073709551614"))
                        .toLong(unsigned));
    }

    static void twoHundredCallersShareFewNativeThreads() throws Exception {
        int callers = 200;
        int cores = Runtime.getRuntime().availableProcessors();
        Tensor x = Tensor.of(series());
        Tensor rows = x.view(0, new long[] {8, x.length()}, new long[] {0, 1});
        double expected = SUM.toDouble(x);
        assertEquals(SERIES_SUM, expected, SERIES_ERROR);

        // Every caller has started before the first count, and is still alive at the second.
        CyclicBarrier barrier = new CyclicBarrier(callers);
        ExecutorService pool = Executors.newFixedThreadPool(callers);
        try {
            pool.invokeAll(Collections.<Callable<Integer>>nCopies(callers, barrier::await));
            int before = nativeThreads();
            Callable<double[]> caller = () -> {
                barrier.await();
                return new double[] {SUM.toDouble(x), SUM.toDouble(rows) / 8};
            };
            for (Future<double[]> sums : pool.invokeAll(Collections.nCopies(callers, caller))) {
                assertEquals(expected, sums.get()[0]);
                assertEquals(SERIES_SUM, sums.get()[1], SERIES_ERROR);
            }
            int added = nativeThreads() - before;
            assertTrue(added < 32 + 4 * cores, added + " threads were added");
        } finally {
            pool.shutdownNow();
        }
    }

    static void aDroppedBufferOutlivesItsCall() {
        Semaphore collections = new Semaphore(0);
        Thread collector = new Thread(() -> {
            while (true) {
                collections.acquireUninterruptibly();
                System.gc();
            }
        });
        collector.setDaemon(true);
        collector.start();
        float[] series = series();
        for (int round = 0; round < 20; round++) {
            assertEquals(
                    SERIES_SUM, SUM.toDouble(repeated(inDirectBuffer(series), collections)) / REPEATS, SERIES_ERROR);
            assertEquals(
                    SERIES_SUM, SUM.toDouble(repeated(Tensor.of(series.clone()), collections)) / REPEATS, SERIES_ERROR);
        }
    }

    static void closedMemoryAndStrayViewsThrow() {
        SharedResource resource = new SharedResource("buffer", () -> {});
        Tensor x = Tensor.dense(Memory.ofAddress(64, 16, Tadpole.HOST, resource), DataType.FLOAT32, new long[0]);
        resource.close();
        assertThrows(IllegalStateException.class, () -> SUM.toDouble(x));
        assertThrows(IllegalStateException.class, () -> SUM.into(Tensor.of(new float[16], 4, 4), x));
        assertThrows(IndexOutOfBoundsException.class, () -> inDirectBuffer(new float[4])
                .view(1, new long[] {4}, new long[] {1}));
    }

    static void operandsMayShareAnArrayUnlessTheyOverlap() {
        double[] data = {1, 3, 0, 0};
        Tensor x = Tensor.of(data, 2);
        Reduction.of(Op.VARIANCE).intoWithCompanion(x, element(data, 2), element(data, 3));
        assertArrayEquals(new double[] {1, 3, 2, 2}, data);
        Reduction.of(Op.DOT).into(Tensor.of(new double[] {2, 2}), x, element(data, 3));
        assertThrows(IllegalArgumentException.class, () -> SUM.into(x, element(data, 1)));
        assertArrayEquals(new double[] {1, 3, 2, 8}, data);
    }

    /** The checker hands out copies of pinned arrays, so a result that is not written back shows. */
    static void selectionsPartialsAndRunsReachTheirArrays() {
        Tensor x = Tensor.of(new int[] {4, 9, 2});
        Selection.Winners top = Selection.largest(1).apply(x);
        assertEquals(9, top.values().getLong(0));
        assertEquals(1, top.indices().getLong(0));
        Partial none = Partial.of(Reduction.of(Op.ARGMIN), DataType.INT32);
        Partial least = none.merge(none.update(x, 10));
        assertEquals(12, least.result().getLong(0));
        assertEquals(2, least.companion().getLong(0));
        assertThrows(IllegalArgumentException.class, () -> least.update(x, 11));
        Runs runs = Runs.of(SUM, x, Tensor.of(new byte[] {7, 7, 5}));
        assertArrayEquals(new long[] {13, 2}, runs.values().toLongArray());
        assertArrayEquals(new long[] {7, 5}, runs.keys().toLongArray());
    }

    static void memoryLevelsOffOverManyShapes() throws IOException {
        Tensor one = Tensor.of(new float[] {1});
        long[] heap = new long[5];
        long[] resident = new long[heap.length];
        int shapes = 0;
        for (int lap = 0; lap < heap.length; lap++) {
            for (int i = 0; i < 25_000; i++, shapes++) {
                long[] shape = {1 + shapes % 50, 1 + shapes / 50 % 50, 1 + shapes / 2500};
                Tensor sums = SUM.along(0, 1).apply(one.view(0, shape, new long[3]));
                assertEquals(shape[0] * shape[1], sums.getDouble(0));
            }
            System.gc();
            heap[lap] =
                    Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
            resident[lap] = residentBytes();
        }
        // A cache of the 100000 shapeInfos after the first lap would take 8 MB.
        assertTrue(heap[4] - heap[0] < 2 << 20, "the heap grew by " + (heap[4] - heap[0]));
        assertTrue(resident[4] - resident[0] < 4 << 20, "the process grew by " + (resident[4] - resident[0]));
    }

    private static float[] series() {
        float[] terms = new float[200_003];
        for (int i = 0; i < terms.length; i++) {
            terms[i] = (i % 2 == 0 ? 1f : -1f) / (i + 1);
        }
        return terms;
    }

    private static Tensor inDirectBuffer(float[] values) {
        return Tensor.of(
                TensorTest.direct(4 * values.length).asFloatBuffer().put(values).flip());
    }

    /** Asks for a collection, and makes the call long enough for it to fall inside. */
    private static Tensor repeated(Tensor vector, Semaphore collections) {
        collections.release();
        return vector.view(0, new long[] {REPEATS, vector.length()}, new long[] {0, 1});
    }

    private static Tensor element(double[] data, int index) {
        return Tensor.of(data).view(index, new long[0], new long[0]);
    }

    private static int nativeThreads() {
        return new File("/proc/self/task").list().length;
    }

    private static long residentBytes() throws IOException {
        String line = Files.readAllLines(Path.of("/proc/self/status")).stream()
                .filter(entry -> entry.startsWith("VmRSS:"))
                .findFirst()
                .orElseThrow();
        return 1024 * Long.parseLong(line.replaceAll("\\D", ""));
    }
}
