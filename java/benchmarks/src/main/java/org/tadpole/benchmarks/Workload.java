package org.tadpole.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.indexaccum.custom.ArgAmax;
import org.nd4j.linalg.api.ops.impl.reduce.longer.CountNonZero;
import org.nd4j.linalg.api.ops.impl.reduce3.CosineSimilarity;
import org.nd4j.linalg.api.ops.impl.reduce3.Dot;
import org.nd4j.linalg.api.ops.impl.reduce3.EuclideanDistance;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.INDArrayIndex;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.tadpole.Op;
import org.tadpole.Reduction;

/** A row of benchmarks/workloads.tsv at its host size, as the ND4J call that a program would make. */
final class Workload {
    private static final Map<String, DataType> TYPES = Map.of(
            "float32", DataType.FLOAT,
            "float64", DataType.DOUBLE,
            "float16", DataType.FLOAT16,
            "bfloat16", DataType.BFLOAT16,
            "uint8", DataType.UINT8);

    private final String op;
    private final String type;
    private final long[] shape;
    private final int[] axes;
    private final String view;

    private Workload(String[] row) {
        op = row[1];
        type = row[2];
        shape = Arrays.stream(row[3].split("x")).mapToLong(Long::parseLong).toArray();
        axes = row[5].equals("all")
                ? new int[0]
                : Arrays.stream(row[5].split(",")).mapToInt(Integer::parseInt).toArray();
        view = row[6];
    }

    static Map<String, Workload> all() throws IOException {
        Map<String, Workload> workloads = new LinkedHashMap<>();
        Files.readAllLines(Path.of("benchmarks", "workloads.tsv")).stream()
                .skip(1)
                .map(line -> line.split("\t"))
                .forEach(row -> workloads.put(row[0], new Workload(row)));
        return workloads;
    }

    INDArray createX() {
        INDArray dense = random(1, shape, view.equals("f") ? 'f' : 'c');
        INDArrayIndex[] slice = IntStream.range(0, shape.length)
                .mapToObj(axis -> view.equals("crop1")
                        ? NDArrayIndex.interval(1, shape[axis] - 1)
                        : NDArrayIndex.interval(0, axis == shape.length - 1 ? 2 : 1, shape[axis]))
                .toArray(INDArrayIndex[]::new);
        return view.equals("crop1") || view.equals("step2") ? dense.get(slice) : dense;
    }

    /** Null unless the op takes a pair. */
    INDArray createY() {
        if (!op.matches("dot|cosine_similarity|euclidean")) {
            return null;
        }
        long[] tad = Arrays.stream(axes).mapToLong(axis -> shape[axis]).toArray();
        return random(2, view.equals("broadcast_y") ? tad : shape, 'c');
    }

    /** The same work in the plain API. */
    Reduction reduction() {
        return Reduction.of(Op.valueOf(op.toUpperCase(Locale.ROOT))).along(axes).skipNan();
    }

    INDArray call(INDArray x, INDArray y) {
        switch (op) {
            case "sum":
                return x.sum(axes);
            case "max":
                return x.max(axes);
            case "mean":
                return x.mean(axes);
            case "norm2":
                return x.norm2(axes);
            case "variance":
                return x.var(axes);
            case "stddev":
                return x.std(axes);
            case "argmax":
                return x.argMax(axes);
            case "argmin":
                return Nd4j.argMin(x, axes);
            case "argamax":
                return Nd4j.exec(new ArgAmax(new INDArray[] {x}, null, false, axes))[0];
            case "count_nonzero":
                return Nd4j.exec(new CountNonZero(x, axes));
            case "logsumexp":
                return Nd4j.math().logSumExp(x, axes);
            case "dot":
                return Nd4j.exec(new Dot(x, y, axes));
            case "cosine_similarity":
                return Nd4j.exec(new CosineSimilarity(x, y, axes));
            case "euclidean":
                return Nd4j.exec(new EuclideanDistance(x, y, axes));
            default:
                throw new IllegalArgumentException("no ND4J call is known for " + op);
        }
    }

    /** Bytes are uniform, and floats peak at 0. Java makes them, so that every build of ND4J gets the same. */
    private INDArray random(long seed, long[] extents, char order) {
        SplittableRandom random = new SplittableRandom(seed);
        boolean bytes = type.equals("uint8");
        float[] values = new float[Math.toIntExact(Arrays.stream(extents).reduce(1, (a, b) -> a * b))];
        for (int i = 0; i < values.length; i++) {
            values[i] = bytes ? random.nextInt(256) : 0x1p-31f * random.nextInt() + 0x1p-31f * random.nextInt();
        }
        INDArray flat = Nd4j.createFromArray(values).castTo(TYPES.get(type));
        return Nd4j.create(flat.data(), extents, Nd4j.getStrides(extents, order), 0, order, flat.dataType());
    }
}
