package org.tadpole;

/** Every op, under the engine's name and libnd4j's family and opcode. A test holds this list to the engine's table. */
public enum Op {
    ARGMAX(Family.INDEX_REDUCE, 0),
    ARGMIN(Family.INDEX_REDUCE, 1),
    ARGAMAX(Family.INDEX_REDUCE, 2),
    ARGAMIN(Family.INDEX_REDUCE, 3),
    FIRST_INDEX(Family.INDEX_REDUCE, 4),
    LAST_INDEX(Family.INDEX_REDUCE, 5),

    SUM(Family.REDUCE_SAME, 0),
    MAX(Family.REDUCE_SAME, 1),
    MIN(Family.REDUCE_SAME, 2),
    PROD(Family.REDUCE_SAME, 3),
    ASUM(Family.REDUCE_SAME, 4),
    AMAX(Family.REDUCE_SAME, 5),
    AMIN(Family.REDUCE_SAME, 6),

    MEAN(Family.REDUCE_FLOAT, 0),
    AMEAN(Family.REDUCE_FLOAT, 1),
    NORM1(Family.REDUCE_FLOAT, 2),
    NORM2(Family.REDUCE_FLOAT, 3),
    NORM_MAX(Family.REDUCE_FLOAT, 4),
    FROBENIUS(Family.REDUCE_FLOAT, 5),
    NORM_P(Family.REDUCE_FLOAT, 6),
    SQUARED_NORM(Family.REDUCE_FLOAT, 7),
    ENTROPY(Family.REDUCE_FLOAT, 8),
    LOG_ENTROPY(Family.REDUCE_FLOAT, 9),
    SHANNON_ENTROPY(Family.REDUCE_FLOAT, 10),
    LOGSUMEXP(Family.REDUCE_FLOAT, 11),

    ANY(Family.REDUCE_BOOL, 0),
    ALL(Family.REDUCE_BOOL, 1),
    IS_FINITE(Family.REDUCE_BOOL, 2),
    IS_INF_OR_NAN(Family.REDUCE_BOOL, 3),
    IS_NAN(Family.REDUCE_BOOL, 4),
    IS_INF(Family.REDUCE_BOOL, 5),
    IS_POSITIVE(Family.REDUCE_BOOL, 6),
    IS_NEGATIVE(Family.REDUCE_BOOL, 7),

    COUNT_NONZERO(Family.REDUCE_LONG, 0),
    COUNT_ZERO(Family.REDUCE_LONG, 1),
    MATCH_CONDITION(Family.REDUCE_LONG, 2),

    MANHATTAN(Family.REDUCE3, 0),
    EUCLIDEAN(Family.REDUCE3, 1),
    COSINE_SIMILARITY(Family.REDUCE3, 2),
    DOT(Family.REDUCE3, 3),
    EQUALS_WITH_EPS(Family.REDUCE3, 4),
    COSINE_DISTANCE(Family.REDUCE3, 5),
    JACCARD(Family.REDUCE3, 6),
    HAMMING(Family.REDUCE3, 7),

    VARIANCE(Family.SUMMARY_STATS, 0),
    STDDEV(Family.SUMMARY_STATS, 1);

    /** libnd4j's families of ops. */
    public enum Family {
        INDEX_REDUCE(0),
        REDUCE_SAME(1),
        REDUCE_FLOAT(2),
        REDUCE_BOOL(3),
        REDUCE_LONG(4),
        REDUCE3(5),
        SUMMARY_STATS(7);

        /** The engine's number for REDUCE3 over all pairs. */
        static final int ALL_PAIRS = 6;

        final int number;

        Family(int number) {
            this.number = number;
        }
    }

    private final Family family;
    private final int opNum;

    /** Filled on demand. Threads that race write the same value. */
    private final DataType[] outputTypes = new DataType[DataType.values().length];

    Op(Family family, int opNum) {
        this.family = family;
        this.opNum = opNum;
    }

    public Family family() {
        return family;
    }

    public int opNum() {
        return opNum;
    }

    /** The type of the result, where the caller supplies no output. */
    public DataType outputType(DataType xType) {
        DataType type = outputTypes[xType.ordinal()];
        if (type == null) {
            type = DataType.ofNumber(Native.outputType(family.number, opNum, xType.number, false));
            outputTypes[xType.ordinal()] = type;
        }
        return type;
    }

    /**
     * The type of the second result: the extreme value of an arg op, or the mean that goes with a variance.
     *
     * @throws IllegalArgumentException if the op has none
     */
    public DataType companionType(DataType xType) {
        return DataType.ofNumber(Native.outputType(family.number, opNum, xType.number, true));
    }
}
