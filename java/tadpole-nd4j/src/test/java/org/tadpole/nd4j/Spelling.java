package org.tadpole.nd4j;

import java.util.List;
import java.util.function.BiFunction;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.BaseReduceOp;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.IndexAccumulation;
import org.nd4j.linalg.api.ops.executioner.OpExecutioner;
import org.nd4j.linalg.api.ops.impl.indexaccum.*;
import org.nd4j.linalg.api.ops.impl.reduce.bool.*;
import org.nd4j.linalg.api.ops.impl.reduce.floating.*;
import org.nd4j.linalg.api.ops.impl.reduce.longer.*;
import org.nd4j.linalg.api.ops.impl.reduce.same.*;
import org.nd4j.linalg.api.ops.impl.reduce3.*;
import org.nd4j.linalg.api.ops.impl.summarystats.*;
import org.nd4j.linalg.indexing.conditions.Condition;
import org.nd4j.linalg.indexing.conditions.Conditions;
import org.tadpole.Op;

/** One of ND4J's ways to ask for an op, runnable on any executioner. */
final class Spelling {
    private static final Condition CONDITION = Conditions.greaterThan(Oracle.THRESHOLD);

    static final List<Spelling> ALL = List.of(
            legacy(Op.SUM, Sum::new),
            legacy(Op.MAX, Max::new),
            legacy(Op.MIN, Min::new),
            legacy(Op.PROD, Prod::new),
            legacy(Op.ASUM, ASum::new),
            legacy(Op.AMAX, AMax::new),
            legacy(Op.AMIN, AMin::new),
            legacy(Op.MEAN, Mean::new),
            legacy(Op.AMEAN, AMean::new),
            legacy(Op.NORM1, Norm1::new),
            legacy(Op.NORM2, Norm2::new),
            legacy(Op.NORM_MAX, NormMax::new),
            legacy(Op.SQUARED_NORM, SquaredNorm::new),
            legacy(Op.ENTROPY, Entropy::new),
            legacy(Op.LOG_ENTROPY, LogEntropy::new),
            legacy(Op.SHANNON_ENTROPY, ShannonEntropy::new),
            legacy(Op.ANY, Any::new),
            legacy(Op.ALL, All::new),
            legacy(Op.IS_NAN, (x, axes) -> new IsNaN(x)),
            legacy(Op.IS_INF, (x, axes) -> new IsInf(x)),
            legacy(Op.COUNT_NONZERO, CountNonZero::new),
            legacy(Op.COUNT_ZERO, CountZero::new),
            legacy(Op.MATCH_CONDITION, (x, axes) -> new MatchCondition(x, CONDITION, axes)),
            legacy(Op.VARIANCE, Variance::new),
            legacy(Op.STDDEV, StandardDeviation::new),
            legacy(Op.MANHATTAN, (x, axes) -> new ManhattanDistance(x, x, axes)),
            legacy(Op.EUCLIDEAN, (x, axes) -> new EuclideanDistance(x, x, axes)),
            legacy(Op.COSINE_SIMILARITY, (x, axes) -> new CosineSimilarity(x, x, axes)),
            legacy(Op.DOT, (x, axes) -> new Dot(x, x, axes)),
            legacy(Op.EQUALS_WITH_EPS, (x, axes) -> new EqualsWithEps(x, x, 1e-5, axes)),
            legacy(Op.COSINE_DISTANCE, (x, axes) -> new CosineDistance(x, x, axes)),
            legacy(Op.JACCARD, (x, axes) -> new JaccardDistance(x, x, axes)),
            legacy(Op.HAMMING, (x, axes) -> new HammingDistance(x, x, axes)),
            new Spelling(
                    Op.FIRST_INDEX,
                    null,
                    (executioner, x, y, axes, keepDims) ->
                            executioner.exec((IndexAccumulation) new FirstIndex(x, CONDITION, keepDims, axes))),
            new Spelling(
                    Op.LAST_INDEX,
                    null,
                    (executioner, x, y, axes, keepDims) ->
                            executioner.exec((IndexAccumulation) new LastIndex(x, CONDITION, keepDims, axes))),
            custom(Op.ARGMAX, "argmax", 0),
            custom(Op.ARGMIN, "argmin", 0),
            custom(Op.ARGAMAX, "argamax", 0),
            custom(Op.ARGAMIN, "argamin", 0),
            custom(Op.SUM, "reduce_sum", 0),
            custom(Op.MAX, "reduce_max", 0),
            custom(Op.MIN, "reduce_min", 0),
            custom(Op.PROD, "reduce_prod", 0),
            custom(Op.MEAN, "reduce_mean", 0),
            custom(Op.NORM1, "reduce_norm1", 0),
            custom(Op.NORM2, "reduce_norm2", 0),
            custom(Op.NORM_MAX, "reduce_norm_max", 0),
            custom(Op.SQUARED_NORM, "reduce_sqnorm", 0),
            custom(Op.VARIANCE, "reduce_variance", 0),
            custom(Op.STDDEV, "reduce_stdev", 0),
            custom(Op.LOGSUMEXP, "reduce_logsumexp", 0),
            custom(Op.MEAN, "moments", 0),
            custom(Op.VARIANCE, "moments", 1));

    interface Runner {
        INDArray run(OpExecutioner executioner, INDArray x, INDArray y, int[] axes, boolean keepDims);
    }

    final Op op;

    /** Null for a legacy op. */
    final String customName;

    final Runner runner;

    private Spelling(Op op, String customName, Runner runner) {
        this.op = op;
        this.customName = customName;
        this.runner = runner;
    }

    @Override
    public String toString() {
        return op + " as " + (customName == null ? "a legacy op" : customName);
    }

    /** Setters fill in the rest, since several constructors drop arguments. */
    private static Spelling legacy(Op op, BiFunction<INDArray, int[], BaseReduceOp> constructor) {
        return new Spelling(op, null, (executioner, x, y, axes, keepDims) -> {
            BaseReduceOp call = constructor.apply(x, axes);
            call.setY(y);
            call.setDimensions(axes);
            call.setKeepDims(keepDims);
            return executioner.exec(call);
        });
    }

    private static Spelling custom(Op op, String name, int output) {
        return new Spelling(op, name, (executioner, x, y, axes, keepDims) -> {
            DynamicCustomOp call = DynamicCustomOp.builder(name).addInputs(x).build();
            call.addIArgument(axes);
            if (op == Op.LOGSUMEXP) {
                call.addTArgument(keepDims ? 1 : 0);
            } else {
                call.addBArgument(keepDims);
            }
            return executioner.exec(call)[output];
        });
    }
}
