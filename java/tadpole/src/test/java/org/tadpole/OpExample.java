package org.tadpole;

import static java.lang.Math.exp;
import static java.lang.Math.log;
import static java.lang.Math.sqrt;

/** For each op, a reduction and its value on {@link #x} and {@link #y}, worked out from the op's definition. */
final class OpExample {
    private static final double ENTROPY = -(0.5 * log(0.5) + 2 * 0.25 * log(0.25));

    final Reduction reduction;
    final double[] x;

    /** Null unless the op takes a pair. */
    final double[] y;

    final double expected;

    OpExample(Op op) {
        boolean entropy = op == Op.ENTROPY || op == Op.LOG_ENTROPY || op == Op.SHANNON_ENTROPY;
        x = entropy ? new double[] {0.5, 0, 0.25, 0.25} : new double[] {3, -4, 1, 2};
        y = op.family() == Op.Family.REDUCE3 ? new double[] {3, 4, 1, 2} : null;
        reduction = configured(Reduction.of(op));
        expected = valueOf(op);
    }

    private static Reduction configured(Reduction reduction) {
        switch (reduction.op()) {
            case FIRST_INDEX:
            case LAST_INDEX:
            case MATCH_CONDITION:
                return reduction.where(Match.LESS, 1.5);
            case NORM_P:
                return reduction.power(3);
            default:
                return reduction;
        }
    }

    private static double valueOf(Op op) {
        switch (op) {
            case ARGMAX:
            case IS_INF_OR_NAN:
            case IS_NAN:
            case IS_INF:
            case COUNT_ZERO:
                return 0;
            case ARGMIN:
            case ARGAMAX:
            case FIRST_INDEX:
            case AMIN:
            case ANY:
            case ALL:
            case IS_FINITE:
            case IS_POSITIVE:
            case IS_NEGATIVE:
            case EQUALS_WITH_EPS:
                return 1;
            case ARGAMIN:
            case LAST_INDEX:
            case SUM:
            case MATCH_CONDITION:
                return 2;
            case MAX:
                return 3;
            case MIN:
                return -4;
            case PROD:
                return -24;
            case ASUM:
            case NORM1:
                return 10;
            case AMAX:
            case NORM_MAX:
            case COUNT_NONZERO:
                return 4;
            case MEAN:
                return 0.5;
            case AMEAN:
                return 2.5;
            case NORM2:
            case FROBENIUS:
                return sqrt(30);
            case NORM_P:
                return Math.cbrt(100);
            case SQUARED_NORM:
                return 30;
            case ENTROPY:
                return ENTROPY;
            case LOG_ENTROPY:
                return log(ENTROPY);
            case SHANNON_ENTROPY:
                return 1.5;
            case LOGSUMEXP:
                return log(exp(3) + exp(-4) + exp(1) + exp(2));
            case MANHATTAN:
            case EUCLIDEAN:
                return 8;
            case COSINE_SIMILARITY:
                return -2.0 / 30;
            case DOT:
                return -2;
            case COSINE_DISTANCE:
                return 1 + 2.0 / 30;
            case JACCARD:
                return 1 - 2.0 / 10;
            case HAMMING:
                return 0.25;
            case VARIANCE:
                return 29.0 / 3;
            case STDDEV:
                return sqrt(29.0 / 3);
            default:
                throw new AssertionError(op + " has no example");
        }
    }
}
