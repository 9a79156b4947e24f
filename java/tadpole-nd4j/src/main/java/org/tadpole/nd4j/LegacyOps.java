package org.tadpole.nd4j;

import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.nd4j.linalg.api.ops.BaseReduceOp;
import org.nd4j.linalg.api.ops.IndexAccumulation;
import org.nd4j.linalg.api.ops.ReduceOp;
import org.nd4j.linalg.api.ops.impl.summarystats.Variance;
import org.tadpole.Match;
import org.tadpole.Op;
import org.tadpole.Op.Family;
import org.tadpole.Reduction;

/** Translates ND4J's legacy ops, which go by family and opcode. Null means that stock should run the op. */
final class LegacyOps {
    private static final List<Match> MATCHES = List.of(Match.values());

    /** By opcode, with stock's NaN policy. */
    private static final Map<Family, Reduction[]> REDUCTIONS = new EnumMap<>(Family.class);

    static {
        for (Family family : Family.values()) {
            Reduction[] reductions = Arrays.stream(Op.values())
                    .filter(op -> op.family() == family)
                    .map(op -> Reduction.of(op).skipNan())
                    .toArray(Reduction[]::new);
            REDUCTIONS.put(family, reductions);
        }
    }

    private LegacyOps() {}

    static Reduction translate(IndexAccumulation op) {
        return find(Family.INDEX_REDUCE, op);
    }

    static Reduction translate(ReduceOp op) {
        // TensorFlow's "no axes" is a copy, not a reduction.
        if (op instanceof BaseReduceOp && ((BaseReduceOp) op).isEmptyReduce()) {
            return null;
        }
        // StandardDeviation extends Variance, but reports another type.
        if (op instanceof Variance) {
            return find(Family.SUMMARY_STATS, op);
        }
        switch (op.getOpType()) {
            case REDUCE_SAME:
                return find(Family.REDUCE_SAME, op);
            case REDUCE_FLOAT:
                return find(Family.REDUCE_FLOAT, op);
            case REDUCE_BOOL:
                return find(Family.REDUCE_BOOL, op);
            case REDUCE_LONG:
                return find(Family.REDUCE_LONG, op);
            case REDUCE3:
                return find(Family.REDUCE3, op);
            default:
                return null;
        }
    }

    private static Reduction find(Family family, org.nd4j.linalg.api.ops.Op op) {
        Reduction[] reductions = REDUCTIONS.get(family);
        if (op.opNum() < 0 || op.opNum() >= reductions.length) {
            return null;
        }
        Reduction reduction = reductions[op.opNum()];
        Object[] arguments = op.extraArgs();
        switch (reduction.op()) {
            case FIRST_INDEX:
            case LAST_INDEX:
            case MATCH_CONDITION:
                return areNumbers(arguments, 3) ? withCondition(reduction, arguments) : null;
            case EQUALS_WITH_EPS:
                return areNumbers(arguments, 3) ? reduction.epsilon(((Number) arguments[2]).doubleValue()) : null;
            case NORM_P:
                return areNumbers(arguments, 1) ? reduction.power(((Number) arguments[0]).doubleValue()) : null;
            case VARIANCE:
            case STDDEV:
                return reduction.biasCorrected(((Variance) op).isBiasCorrected());
            default:
                return reduction;
        }
    }

    /** Composite conditions have mode -1. */
    private static Reduction withCondition(Reduction reduction, Object[] arguments) {
        int mode = ((Number) arguments[2]).intValue();
        if (mode < 0 || mode >= MATCHES.size()) {
            return null;
        }
        return reduction.where(MATCHES.get(mode), (Number) arguments[0], (Number) arguments[1]);
    }

    /** Some of ND4J's constructors leave the arguments null or short. */
    private static boolean areNumbers(Object[] arguments, int count) {
        for (int i = 0; i < count; i++) {
            if (arguments == null || i >= arguments.length || !(arguments[i] instanceof Number)) {
                return false;
            }
        }
        return true;
    }
}
