package org.tadpole;

import java.util.Arrays;
import java.util.Objects;

/**
 * The k best elements of each sub-tensor, or the k sub-tensors of y that are nearest to each of x's. The best comes
 * first, and the lowest index wins a tie. It is immutable, and runs where x lives, as a {@link Reduction} does.
 */
public final class Selection {
    /** ARGMAX, ARGMIN or a pair op, with the settings. */
    final Reduction settings;

    final long k;

    /** Two tensors of one shape: [kept extents..., k], or for neighbours [x's sub-tensors, k]. */
    public static final class Winners {
        private final Tensor values;
        private final Tensor indices;

        private Winners(Tensor values, Tensor indices) {
            this.values = values;
            this.indices = indices;
        }

        /** The elements, or the distances or similarities. */
        public Tensor values() {
            return values;
        }

        public Tensor indices() {
            return indices;
        }
    }

    private Selection(Reduction settings, long k) {
        if (k < 0) {
            throw new IllegalArgumentException("k is " + k + ", expected 0 or more");
        }
        this.settings = settings;
        this.k = k;
    }

    public static Selection largest(long k) {
        return new Selection(Reduction.of(Op.ARGMAX), k);
    }

    public static Selection smallest(long k) {
        return new Selection(Reduction.of(Op.ARGMIN), k);
    }

    /** Nearest means largest for DOT and COSINE_SIMILARITY, and smallest for the other pair ops. */
    public static Selection nearest(Op measure, long k) {
        if (measure.family() != Op.Family.REDUCE3) {
            throw new IllegalArgumentException("measure is " + measure + ", expected a pair op such as EUCLIDEAN");
        }
        return new Selection(Reduction.of(measure), k);
    }

    /** The axes of a sub-tensor, as in {@link Reduction#along}. */
    public Selection along(int... axes) {
        return new Selection(settings.along(axes), k);
    }

    /** Ranks NaN last. By default it comes first. */
    public Selection skipNan() {
        return new Selection(settings.skipNan(), k);
    }

    public Selection threads(int most) {
        return new Selection(settings.threads(most), k);
    }

    public Selection on(DeviceStream stream) {
        return new Selection(settings.on(stream), k);
    }

    /** The extents of both results. y is null for top-k. */
    public long[] outputShape(Tensor x, Tensor y) {
        long[] words = Call.encode(settings, x, y);
        return Native.selectionShape(words, words.length, k);
    }

    /** The results in new Java arrays. */
    public Winners apply(Tensor x) {
        return apply(x, null);
    }

    public Winners apply(Tensor x, Tensor y) {
        long[] shape = outputShape(x, y);
        Tensor values = Tensor.allocate(y == null ? x.type() : settings.op.outputType(x.type()), shape);
        Tensor indices = Tensor.allocate(DataType.INT64, shape);
        Call.runToHost(Call.Kind.SELECT, settings, x, y, indices, values);
        return new Winners(values, indices);
    }

    /** Writes to the caller's tensors, which may have any strides. On a GPU it does not wait. */
    public void into(Tensor x, Tensor values, Tensor indices) {
        into(x, null, values, indices);
    }

    public void into(Tensor x, Tensor y, Tensor values, Tensor indices) {
        Objects.requireNonNull(values, "values");
        Objects.requireNonNull(indices, "indices");
        // The engine reads k from the outputs, so it cannot tell that they are for another.
        long[] shape = outputShape(x, y);
        if (values.length() != Arrays.stream(shape).reduce(1, Math::multiplyExact)) {
            throw new IllegalArgumentException(
                    "values has the shape " + Arrays.toString(values.shape()) + ", expected " + Arrays.toString(shape));
        }
        Call.run(Call.Kind.SELECT, settings, x, y, indices, values);
    }
}
