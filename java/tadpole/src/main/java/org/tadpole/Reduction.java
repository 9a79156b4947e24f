package org.tadpole;

import java.util.Arrays;
import java.util.Objects;

/**
 * An op with its axes and settings. It is immutable: each setting returns a new one, and threads may share them.
 *
 * <p>It runs where x lives. {@code apply} and {@code to...} hand the result to Java, and on a GPU wait for it.
 * {@code into} writes to the caller's tensor, and on a GPU returns once the work is on the stream. Bad arguments throw
 * {@link IllegalArgumentException} before anything is written.
 */
public final class Reduction {
    private static final long[] NONE = {};

    final Op op;
    final long[] axes;
    final long[] parameters;
    final boolean keepDims;
    final boolean allPairs;
    final boolean skipNan;
    final int threads;
    final DeviceStream stream;

    /** Both results of one pass. */
    public static final class Results {
        private final Tensor result;
        private final Tensor companion;

        private Results(Tensor result, Tensor companion) {
            this.result = result;
            this.companion = companion;
        }

        /** The index, variance or standard deviation. */
        public Tensor result() {
            return result;
        }

        /** The extreme value, or the mean. */
        public Tensor companion() {
            return companion;
        }
    }

    private Reduction(
            Op op,
            long[] axes,
            long[] parameters,
            boolean keepDims,
            boolean allPairs,
            boolean skipNan,
            int threads,
            DeviceStream stream) {
        this.op = op;
        this.axes = axes;
        this.parameters = parameters;
        this.keepDims = keepDims;
        this.allPairs = allPairs;
        this.skipNan = skipNan;
        this.threads = threads;
        this.stream = stream;
    }

    /** The op over the whole tensor, with NaN propagating. */
    public static Reduction of(Op op) {
        return new Reduction(Objects.requireNonNull(op, "op"), NONE, NONE, false, false, false, 0, null);
    }

    public Op op() {
        return op;
    }

    /** The axes to reduce, in any order. Negative ones count from the end; none means all. */
    public Reduction along(int... reduced) {
        long[] words = new long[reduced.length];
        for (int i = 0; i < words.length; i++) {
            words[i] = reduced[i];
        }
        return new Reduction(op, words, parameters, keepDims, allPairs, skipNan, threads, stream);
    }

    /** Leaves the reduced axes in the result, with extent 1. */
    public Reduction keepDims() {
        return new Reduction(op, axes, parameters, true, allPairs, skipNan, threads, stream);
    }

    /** For pair ops: every sub-tensor of x meets every one of y, in a matrix with a row for each of x's. */
    public Reduction allPairs() {
        require(op.family() == Op.Family.REDUCE3, "allPairs");
        return new Reduction(op, axes, parameters, keepDims, true, skipNan, threads, stream);
    }

    /** Has extremum and index ops pass over NaN. */
    public Reduction skipNan() {
        return new Reduction(op, axes, parameters, keepDims, allPairs, true, threads, stream);
    }

    /** The most host threads to use; 0 lets the library decide. It never changes a result. */
    public Reduction threads(int most) {
        if (most < 0) {
            throw new IllegalArgumentException("threads is " + most + ", expected 0 or more");
        }
        return new Reduction(op, axes, parameters, keepDims, allPairs, skipNan, most, stream);
    }

    /** The stream for data on a GPU. */
    public Reduction on(DeviceStream other) {
        Objects.requireNonNull(other, "stream");
        return new Reduction(op, axes, parameters, keepDims, allPairs, skipNan, threads, other);
    }

    /** The test of FIRST_INDEX, LAST_INDEX and MATCH_CONDITION. An integer threshold is compared exactly. */
    public Reduction where(Match match, Number threshold) {
        return where(match, threshold, 0);
    }

    /** With the tolerance that NEAR and FAR use. */
    public Reduction where(Match match, Number threshold, Number eps) {
        require(op == Op.FIRST_INDEX || op == Op.LAST_INDEX || op == Op.MATCH_CONDITION, "a condition");
        return with(threshold, eps, match.ordinal());
    }

    /** The p of NORM_P. */
    public Reduction power(double p) {
        require(op == Op.NORM_P, "a power");
        return with(p);
    }

    /** The tolerance of EQUALS_WITH_EPS, 1e-5 by default. */
    public Reduction epsilon(double eps) {
        require(op == Op.EQUALS_WITH_EPS, "an epsilon");
        return with(eps);
    }

    /** Whether VARIANCE and STDDEV divide by n - 1, as they do by default, or by n. */
    public Reduction biasCorrected(boolean corrected) {
        require(op.family() == Op.Family.SUMMARY_STATS, "a bias correction");
        return with(corrected ? 1 : 0);
    }

    /** The extents of the result. y is null unless the op takes a pair. */
    public long[] outputShape(Tensor x, Tensor y) {
        return Call.outputShape(this, x, y);
    }

    /** The result in a new Java array, of {@link Op#outputType}. */
    public Tensor apply(Tensor x) {
        return apply(x, null);
    }

    public Tensor apply(Tensor x, Tensor y) {
        Tensor z = Tensor.allocate(op.outputType(x.type()), outputShape(x, y));
        Call.runToHost(Call.Kind.REDUCE, this, x, y, z);
        return z;
    }

    /** An arg op with its extreme value, or a variance or standard deviation with its mean, from one pass. */
    public Results applyWithCompanion(Tensor x) {
        long[] shape = outputShape(x, null);
        Tensor z = Tensor.allocate(op.outputType(x.type()), shape);
        Tensor companion = Tensor.allocate(op.companionType(x.type()), shape);
        Call.runToHost(Call.Kind.REDUCE, this, x, null, z, companion);
        return new Results(z, companion);
    }

    /** Writes to z, which has the result's extents, with or without those of 1, and any strides. */
    public void into(Tensor x, Tensor z) {
        into(x, null, z);
    }

    public void into(Tensor x, Tensor y, Tensor z) {
        Call.run(Call.Kind.REDUCE, this, x, y, Objects.requireNonNull(z, "z"));
    }

    public void intoWithCompanion(Tensor x, Tensor z, Tensor companion) {
        Objects.requireNonNull(companion, "companion");
        Call.run(Call.Kind.REDUCE, this, x, null, Objects.requireNonNull(z, "z"), companion);
    }

    /** A result of one element. */
    public double toDouble(Tensor x) {
        return toDouble(x, null);
    }

    public double toDouble(Tensor x, Tensor y) {
        DataType type = op.outputType(x.type());
        return Elements.toDouble(type, toBits(x, y, type));
    }

    /** An index, count or integer result of one element, exactly. UINT64 keeps its bits. */
    public long toLong(Tensor x) {
        DataType type = op.outputType(x.type());
        return Elements.toLong(type, toBits(x, null, type));
    }

    /** Whether a result of one element is other than zero. */
    public boolean toBoolean(Tensor x) {
        return toDouble(x) != 0;
    }

    private long toBits(Tensor x, Tensor y, DataType type) {
        if (x.device() == Tadpole.HOST) {
            return Call.reduceToBits(this, x, y, type);
        }
        Tensor z = Tensor.allocate(type);
        Call.runToHost(Call.Kind.REDUCE, this, x, y, z);
        return Elements.bitsAt(z.memory.array, 0);
    }

    /** The output of a ragged reduction, in a new Java array. */
    Tensor allocateRows(Tensor x, long rows) {
        long[] shape = x.rank() == 0 ? new long[1] : x.shape(); // The engine refuses a scalar.
        shape[0] = rows;
        return Tensor.allocate(op.outputType(x.type()), shape);
    }

    /** Refuses the settings that a ragged reduction would ignore. */
    Reduction alongRows() {
        if (Arrays.stream(axes).anyMatch(axis -> axis != 0)) {
            throw new IllegalArgumentException(
                    "the axes are " + Arrays.toString(axes) + ", expected none or 0: segments lie along axis 0");
        }
        return this;
    }

    private Reduction with(Number... values) {
        return new Reduction(op, axes, Call.encodeParameters(values), keepDims, allPairs, skipNan, threads, stream);
    }

    private void require(boolean applies, String setting) {
        if (!applies) {
            throw new IllegalArgumentException(op + " does not take " + setting);
        }
    }
}
