package org.tadpole.nd4j;

import java.util.Arrays;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoublePredicate;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.buffer.DataType;
import org.tadpole.Op;

/**
 * Each op's definition in plain Java, with ND4J's policy for NaN. The tests' inputs are short and have few significant
 * bits, so doubles are exact or nearly so.
 */
final class Oracle {
    /** The condition of the match ops is "greater than this". */
    static final double THRESHOLD = 1;

    private Oracle() {}

    /** Splits row-major values into TADs, in the order of the result's elements. */
    static double[][] tads(double[] values, long[] shape, int[] axes) {
        boolean[] reduced = new boolean[shape.length];
        Arrays.fill(reduced, axes.length == 0);
        for (int axis : axes) {
            reduced[Math.floorMod(axis, shape.length)] = true;
        }
        int length = IntStream.range(0, shape.length)
                .map(a -> reduced[a] ? (int) shape[a] : 1)
                .reduce(1, (a, b) -> a * b);
        double[][] tads = new double[values.length / length][length];
        for (int position = 0; position < values.length; position++) {
            int[] index = {0, 0};
            int[] scale = {1, 1};
            for (int axis = shape.length - 1, rest = position; axis >= 0; rest /= (int) shape[axis--]) {
                int side = reduced[axis] ? 1 : 0;
                index[side] += rest % (int) shape[axis] * scale[side];
                scale[side] *= (int) shape[axis];
            }
            tads[index[0]][index[1]] = values[position];
        }
        return tads;
    }

    /** An integer result as an output of this type holds it. */
    static double wrapped(double value, DataType type) {
        if (type.isFPType()) {
            return value;
        }
        if (type == DataType.BOOL) {
            return value == 0 ? 0 : 1;
        }
        int unused = 64 - 8 * type.width();
        return type.isSigned() ? (long) value << unused >> unused : (long) value << unused >>> unused;
    }

    static double valueOf(Op op, double[] x, double[] y, boolean biasCorrected) {
        int n = x.length;
        switch (op) {
            case ARGMAX:
                return argBest(x, v -> v);
            case ARGMIN:
                return argBest(x, v -> -v);
            case ARGAMAX:
                return argBest(x, Math::abs);
            case ARGAMIN:
                return argBest(x, v -> -Math.abs(v));
            case FIRST_INDEX:
                return where(x, v -> v > THRESHOLD).min().orElse(-1);
            case LAST_INDEX:
                return where(x, v -> v > THRESHOLD).max().orElse(-1);
            case SUM:
                return sum(x, v -> v);
            case MAX:
                return x[argBest(x, v -> v)];
            case MIN:
                return x[argBest(x, v -> -v)];
            case PROD:
                return DoubleStream.of(x).reduce(1, (a, b) -> a * b);
            case ASUM:
            case NORM1:
                return sum(x, Math::abs);
            case AMAX:
            case NORM_MAX:
                return Math.abs(x[argBest(x, Math::abs)]);
            case AMIN:
                return Math.abs(x[argBest(x, v -> -Math.abs(v))]);
            case MEAN:
                return sum(x, v -> v) / n;
            case AMEAN:
                return sum(x, Math::abs) / n;
            case NORM2:
                return Math.sqrt(sum(x, v -> v * v));
            case SQUARED_NORM:
                return sum(x, v -> v * v);
            case ENTROPY:
                return entropy(x);
            case LOG_ENTROPY:
                return Math.log(entropy(x));
            case SHANNON_ENTROPY:
                return entropy(x) / Math.log(2);
            case LOGSUMEXP:
                return Math.log(sum(x, Math::exp));
            case ANY:
                return Math.min(1, where(x, v -> v != 0).count());
            case ALL:
                return 1 - Math.min(1, where(x, v -> v == 0).count());
            case IS_NAN:
                return Math.min(1, where(x, Double::isNaN).count());
            case IS_INF:
                return Math.min(1, where(x, Double::isInfinite).count());
            case COUNT_NONZERO:
                return where(x, v -> v != 0).count();
            case COUNT_ZERO:
                return where(x, v -> v == 0).count();
            case MATCH_CONDITION:
                return where(x, v -> v > THRESHOLD).count();
            case MANHATTAN:
                return sum(x, y, (a, b) -> Math.abs(a - b));
            case EUCLIDEAN:
                return Math.sqrt(sum(x, y, (a, b) -> (a - b) * (a - b)));
            case DOT:
                return sum(x, y, (a, b) -> a * b);
            case COSINE_SIMILARITY:
                return cosine(x, y);
            case COSINE_DISTANCE:
                return 1 - cosine(x, y);
            case JACCARD:
                return 1 - sum(x, y, Math::min) / sum(x, y, Math::max);
            case EQUALS_WITH_EPS:
                return sum(x, y, (a, b) -> a == b ? 0 : 1);
            case HAMMING:
                return sum(x, y, (a, b) -> a == b ? 0 : 1) / n;
            case VARIANCE:
                return variance(x, biasCorrected);
            case STDDEV:
                return Math.sqrt(variance(x, biasCorrected));
            default:
                throw new AssertionError("ND4J has no " + op);
        }
    }

    private static double entropy(double[] x) {
        return -sum(x, v -> v == 0 ? 0 : v * Math.log(v));
    }

    private static double cosine(double[] x, double[] y) {
        return sum(x, y, (a, b) -> a * b) / Math.sqrt(sum(x, v -> v * v) * sum(y, v -> v * v));
    }

    private static double variance(double[] x, boolean biasCorrected) {
        double mean = sum(x, v -> v) / x.length;
        return sum(x, v -> (v - mean) * (v - mean)) / Math.max(1, x.length - (biasCorrected ? 1 : 0));
    }

    /** The first position of the highest score that is not NaN. */
    private static int argBest(double[] x, DoubleUnaryOperator score) {
        return where(x, v -> !Double.isNaN(v))
                .reduce((best, i) -> score.applyAsDouble(x[i]) > score.applyAsDouble(x[best]) ? i : best)
                .orElse(0);
    }

    private static IntStream where(double[] x, DoublePredicate test) {
        return IntStream.range(0, x.length).filter(i -> test.test(x[i]));
    }

    private static double sum(double[] x, DoubleUnaryOperator term) {
        return DoubleStream.of(x).map(term).sum();
    }

    private static double sum(double[] x, double[] y, DoubleBinaryOperator term) {
        return IntStream.range(0, x.length)
                .mapToDouble(i -> term.applyAsDouble(x[i], y[i]))
                .sum();
    }
}
