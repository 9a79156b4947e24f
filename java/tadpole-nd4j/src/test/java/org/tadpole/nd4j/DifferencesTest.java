package org.tadpole.nd4j;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.tadpole.nd4j.Checks.handled;

import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.ReduceOp;
import org.nd4j.linalg.api.ops.executioner.OpExecutioner;
import org.nd4j.linalg.api.ops.impl.indexaccum.custom.ArgAmin;
import org.nd4j.linalg.api.ops.impl.indexaccum.custom.ArgMax;
import org.nd4j.linalg.api.ops.impl.reduce.custom.LogSumExp;
import org.nd4j.linalg.api.ops.impl.reduce.floating.*;
import org.nd4j.linalg.api.ops.impl.reduce.longer.MatchCondition;
import org.nd4j.linalg.api.ops.impl.reduce.same.*;
import org.nd4j.linalg.api.ops.impl.reduce3.*;
import org.nd4j.linalg.api.ops.impl.summarystats.Variance;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.conditions.Conditions;
import org.tadpole.Op;

/** The table of differences in docs/jvm.md, on both executioners, and the conventions of stock's that stay. */
class DifferencesTest {
    private static final float NAN = Float.NaN;
    private static final float INFINITY = Float.POSITIVE_INFINITY;
    private static final double LN_2 = Math.log(2);

    @Test
    void longSumsDoNotStall() {
        INDArray floats = Nd4j.ones(DataType.FLOAT, 16777224, 2);
        differs(legacy(() -> new Sum(floats, 0)), 16777216, 16777224);
        differs(legacy(() -> new Sum(Nd4j.ones(DataType.FLOAT16, 3000, 2), 0)), 2048, 3000);
    }

    @Test
    void squaresAndTotalsDoNotOverflow() {
        differs(legacy(() -> new Norm2(floats(3 * 0x1p70f, 4 * 0x1p70f))), INFINITY, 5 * 0x1p70);
        differs(legacy(() -> new Mean(Nd4j.valueArrayOf(new long[] {2, 2}, 100, DataType.INT8), 0)), -28, 100);
        differs(legacy(() -> new ManhattanDistance(bytes(1), bytes(2))), 255, 1);
    }

    @Test
    void logSumExpIsStableForEachOutput() {
        differs(e -> e.exec(new LogSumExp(floats(0, 0, 1000, 1000).reshape(2, 2), 1))[0], -INFINITY, LN_2);
    }

    @Test
    void nanIsSkippedWhereverItIs() {
        differs(e -> e.exec(new ArgMax(floats(NAN, 4, 9)))[0], 0, 2);
        differs(legacy(() -> new AMax(floats(NAN, 4, -9))), NAN, 9);
        differs(legacy(() -> new NormMax(floats(9, NAN, 4))), 4, 9);
    }

    @Test
    void extremesDoNotShowTheirStartValue() {
        differs(e -> e.exec(new ArgAmin(new INDArray[] {floats(-5, 1)}, null, false, 0))[0], 0, 1);
        differs(legacy(() -> new Max(bytes(0, 0))), 1, 0);
    }

    @Test
    void entropiesTakeZerosAndIntegers() {
        differs(legacy(() -> new Entropy(floats(0.5f, 0, 0.5f))), NAN, LN_2);
        differs(legacy(() -> new Entropy(Nd4j.createFromArray(3))), -3, -3 * Math.log(3));
    }

    @Test
    void conditionsAreNotCastToTheArraysType() {
        differs(legacy(() -> new MatchCondition(Nd4j.createFromArray(1, 2, 3), Conditions.lessThan(2.5))), 1, 2);
        differs(legacy(() -> new MatchCondition(Nd4j.createFromArray(true, false), Conditions.greaterThan(1))), 1, 0);
    }

    @Test
    void anInfinityEqualsOnlyItself() {
        differs(legacy(() -> new EqualsWithEps(floats(INFINITY, 1), floats(5, 1), 1e-5)), 0, 1);
    }

    @Test
    void equalityAlongAxesUsesItsTolerance() {
        INDArray x = Checks.matrix();
        INDArray y = x.add(0.01);
        differs(
                legacy(() -> {
                    EqualsWithEps op = new EqualsWithEps(x, y, 0.1);
                    op.setDimensions(1);
                    return op;
                }),
                3,
                0);
    }

    @Test
    void argOpsTakeBools() {
        Checks.assertHandled(() -> Nd4j.argMax(Nd4j.createFromArray(false, true, true)), 1);
    }

    @Test
    void anAxisOfExtentOneIsReducedLikeAnyOther() {
        differs(legacy(() -> new AMax(floats(-3, 4).reshape(1, 2), 0)), -3, 3);
        INDArray z = Nd4j.zeros(2);
        assertSame(z, handled(() -> Nd4j.exec(new Norm2(floats(-3, 4).reshape(1, 2), z, 0))));
        Checks.assertValues(z, 3, 4);
    }

    @Test
    void anEmptyArrayHasNoVariance() {
        assertEquals(
                Double.NaN,
                handled(() -> Nd4j.exec(new Variance(Nd4j.create(0, 2), 0))).getDouble(0));
    }

    @Test
    void vectorsReducedAlongTheirUnitAxisKeepStocksShapes() {
        for (Spelling spelling : Spelling.ALL) {
            if (spelling.customName == null) {
                INDArray x = floats(1, 2, 3).reshape(1, 3);
                INDArray y = spelling.op.family() == Op.Family.REDUCE3 ? x : null;
                assertArrayEquals(
                        Stock.run(spelling, x, y, new int[] {0}, false).shape(),
                        handled(() -> spelling.runner.run(Nd4j.getExecutioner(), x, y, new int[] {0}, false))
                                .shape(),
                        spelling.toString());
            }
        }
    }

    @Test
    void integerSumsWrapInTheirOwnTypeAndLongsStayExact() {
        INDArray sum = handled(() -> bytes(200, 100).sum());
        assertEquals(DataType.UINT8, sum.dataType());
        assertEquals(44, sum.getInt(0));
        INDArray longs = Nd4j.createFromArray(1L << 53, (1L << 53) + 1);
        assertEquals(18014398509481985L, handled(() -> longs.sum()).getLong(0));
        assertEquals(1, handled(() -> longs.argMax()).getLong(0));
    }

    /** Compares the first element of the result. */
    private static void differs(Function<OpExecutioner, INDArray> call, double stock, double tadpole) {
        assertEquals(stock, call.apply(Stock.EXECUTIONER).getDouble(0), "stock");
        assertEquals(tadpole, handled(() -> call.apply(Nd4j.getExecutioner())).getDouble(0), 1e-6, "Tadpole");
    }

    private static Function<OpExecutioner, INDArray> legacy(Supplier<ReduceOp> op) {
        return executioner -> executioner.exec(op.get());
    }

    private static INDArray floats(float... values) {
        return Nd4j.createFromArray(values);
    }

    private static INDArray bytes(int... values) {
        return Nd4j.createFromArray(values).castTo(DataType.UINT8);
    }
}
