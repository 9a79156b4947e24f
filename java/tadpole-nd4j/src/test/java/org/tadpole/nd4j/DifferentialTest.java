package org.tadpole.nd4j;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.tadpole.Op;

/**
 * Runs every op on stock ND4J and on Tadpole, over types, layouts and axes. Tadpole must give the oracle's values in
 * stock's type, shape and order. Stock must agree with the oracle too, but for the faults that docs/jvm.md lists.
 */
class DifferentialTest {
    /** Each row is a shape, and then the lists of axes to try on it. */
    private static final int[][][] GEOMETRIES = {
        {{}, {}},
        {{37}, {}, {0}},
        {{5, 7}, {}, {0}, {-1}, {1, 0}},
        {{3, 4, 5}, {1}, {2, 0}, {1, 2}},
        {{2, 3, 1, 4}, {0, 2, 3}, {2}}
    };

    @ParameterizedTest
    @FieldSource("org.tadpole.nd4j.Spelling#ALL")
    void tadpoleGivesTheOraclesValuesInStocksForm(Spelling spelling) {
        Random random = new Random(spelling.op.ordinal());
        for (DataType type : Samples.TYPES) {
            if (!takes(spelling, type)) {
                continue;
            }
            for (int[][] geometry : GEOMETRIES) {
                long[] shape = IntStream.of(geometry[0]).asLongStream().toArray();
                for (Samples.Layout layout : Samples.Layout.values()) {
                    Case sample = new Case(spelling, random, type, shape, layout);
                    for (int i = 1; i < geometry.length; i++) {
                        sample.check(geometry[i], random.nextBoolean());
                    }
                }
            }
        }
    }

    /** Stock's custom ops refuse bools, and those with a floating result refuse integers. */
    private static boolean takes(Spelling spelling, DataType type) {
        boolean anyType = spelling.op.family() == Op.Family.INDEX_REDUCE
                || List.of(Op.SUM, Op.MAX, Op.MIN).contains(spelling.op);
        return spelling.customName == null || anyType && type != DataType.BOOL || type.isFPType();
    }

    private static final class Case {
        private final Spelling spelling;
        private final double[] xValues;
        private final double[] yValues;
        private final INDArray x;
        private final INDArray y;
        private final Samples.Layout layout;

        Case(Spelling spelling, Random random, DataType type, long[] shape, Samples.Layout layout) {
            this.spelling = spelling;
            this.layout = layout;
            xValues = Samples.values(random, spelling.op, type, shape);
            yValues = Samples.values(random, spelling.op, type, shape);
            x = Samples.array(xValues, shape, type, layout);
            Samples.Layout yLayout = Samples.Layout.values()[random.nextInt(Samples.Layout.values().length)];
            y = spelling.op.family() == Op.Family.REDUCE3 ? Samples.array(yValues, shape, type, yLayout) : null;
        }

        void check(int[] axes, boolean keepDims) {
            String label = String.format(
                    "%s of %s %s %s along %s, keepDims %s",
                    spelling, layout, x.dataType(), Arrays.toString(x.shape()), Arrays.toString(axes), keepDims);
            Counters.reset();
            INDArray ours = spelling.runner.run(Nd4j.getExecutioner(), x, y, axes.clone(), keepDims);
            assertEquals(List.of(1L), List.copyOf(Counters.handled().values()), label);
            assertEquals(Map.of(), Counters.passedOn(), label);
            double[] expected = expected(axes, ours.dataType());
            double[] actual = Samples.valuesOf(ours);
            assertTrue(
                    agree(expected, actual, ours.dataType(), 1),
                    () -> label + ": expected " + Arrays.toString(expected) + ", got " + Arrays.toString(actual));

            INDArray stock = Stock.run(spelling, x, y, axes.clone(), keepDims);
            assertEquals(stock.dataType(), ours.dataType(), label);
            assertArrayEquals(stock.shape(), ours.shape(), label);
            if (!Stock.needsDenseCopies(spelling, x, y, keepDims)) {
                assertEquals(stock.ordering(), ours.ordering(), label);
            }
            double[] stocks = Samples.valuesOf(stock);
            // Stock sums in the type itself, so its error grows with the length.
            assertTrue(
                    agree(expected, stocks, ours.dataType(), 64)
                            || Stock.hasKnownFault(spelling.op, x.dataType(), axes, keepDims),
                    () -> label + ": expected " + Arrays.toString(expected) + ", stock gave "
                            + Arrays.toString(stocks));
        }

        private double[] expected(int[] axes, DataType type) {
            double[][] xs = Oracle.tads(xValues, x.shape(), axes);
            double[][] ys = Oracle.tads(yValues, x.shape(), axes);
            return IntStream.range(0, xs.length)
                    .mapToDouble(i -> Oracle.valueOf(spelling.op, xs[i], ys[i], spelling.customName == null))
                    .map(value -> Oracle.wrapped(value, type))
                    .toArray();
        }

        /** Within the documented 256 u of the arithmetic plus the output's rounding, times {@code slack}. */
        private static boolean agree(double[] expected, double[] actual, DataType type, int slack) {
            double rounding = Samples.rounding(type);
            double error = !type.isFPType() ? 0 : type == DataType.DOUBLE ? 257 * 0x1p-53 : 256 * 0x1p-24 + rounding;
            return expected.length == actual.length
                    && IntStream.range(0, expected.length)
                            .allMatch(i -> Double.compare(expected[i], actual[i]) == 0
                                    || Math.abs(expected[i] - actual[i])
                                            <= slack * error * Math.max(1, Math.abs(expected[i])));
        }
    }
}
