package org.tadpole.nd4j;

import java.util.Map;
import java.util.function.Function;
import org.nd4j.linalg.api.ops.CustomOp;
import org.tadpole.Op;

/** The custom ops that Tadpole takes, by name. A translator returns null for a form that stock should run. */
final class CustomOps {
    private static final Map<String, Function<CustomArguments, CustomCall>> TRANSLATORS = Map.ofEntries(
            Map.entry("argmax", arguments -> CustomReduction.index(Op.ARGMAX, arguments)),
            Map.entry("argmin", arguments -> CustomReduction.index(Op.ARGMIN, arguments)),
            Map.entry("argamax", arguments -> CustomReduction.index(Op.ARGAMAX, arguments)),
            Map.entry("argamin", arguments -> CustomReduction.index(Op.ARGAMIN, arguments)),
            Map.entry("reduce_sum", arguments -> CustomReduction.anyType(Op.SUM, arguments)),
            Map.entry("reduce_max", arguments -> CustomReduction.anyType(Op.MAX, arguments)),
            Map.entry("reduce_min", arguments -> CustomReduction.anyType(Op.MIN, arguments)),
            Map.entry("reduce_prod", arguments -> CustomReduction.floating(Op.PROD, arguments)),
            Map.entry("reduce_mean", arguments -> CustomReduction.floating(Op.MEAN, arguments)),
            Map.entry("reduce_norm1", arguments -> CustomReduction.floating(Op.NORM1, arguments)),
            Map.entry("reduce_norm2", arguments -> CustomReduction.floating(Op.NORM2, arguments)),
            Map.entry("reduce_norm_max", arguments -> CustomReduction.floating(Op.NORM_MAX, arguments)),
            Map.entry("reduce_sqnorm", arguments -> CustomReduction.floating(Op.SQUARED_NORM, arguments)),
            Map.entry("reduce_variance", arguments -> CustomReduction.spread(Op.VARIANCE, arguments)),
            Map.entry("reduce_stdev", arguments -> CustomReduction.spread(Op.STDDEV, arguments)),
            Map.entry("reduce_logsumexp", CustomReduction::logSumExp),
            Map.entry("segment_sum", arguments -> CustomSegments.sorted(Op.SUM, arguments)),
            Map.entry("segment_mean", arguments -> CustomSegments.sorted(Op.MEAN, arguments)),
            Map.entry("segment_prod", arguments -> CustomSegments.sorted(Op.PROD, arguments)),
            Map.entry("segment_min", arguments -> CustomSegments.sorted(Op.MIN, arguments)),
            Map.entry("segment_max", arguments -> CustomSegments.sorted(Op.MAX, arguments)),
            Map.entry("unsorted_segment_sum", arguments -> CustomSegments.unsorted(Op.SUM, arguments)),
            Map.entry("unsorted_segment_mean", arguments -> CustomSegments.unsorted(Op.MEAN, arguments)),
            Map.entry("unsorted_segment_prod", arguments -> CustomSegments.unsorted(Op.PROD, arguments)),
            Map.entry("unsorted_segment_min", arguments -> CustomSegments.unsorted(Op.MIN, arguments)),
            Map.entry("unsorted_segment_max", arguments -> CustomSegments.unsorted(Op.MAX, arguments)),
            Map.entry(CustomTopK.NAME, CustomTopK::of),
            Map.entry("moments", CustomReduction::moments));

    private CustomOps() {}

    static boolean isKnown(CustomOp op) {
        return op.opName() != null && TRANSLATORS.containsKey(op.opName());
    }

    /** For a known op. */
    static CustomCall translate(CustomOp op, CustomArguments arguments) {
        return op.isInplaceCall() ? null : TRANSLATORS.get(op.opName()).apply(arguments);
    }
}
