package org.tadpole.nd4j;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.tadpole.nd4j.Checks.assertHandled;
import static org.tadpole.nd4j.Checks.assertValues;
import static org.tadpole.nd4j.Checks.handled;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.factory.ops.NDBase;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.tadpole.Op;

/** The segment ops on stock ND4J and on Tadpole. The oracle has the values, and stock those of missing segments. */
class SegmentsTest {
    private static final long[][] SHAPES = {{12}, {12, 1}, {9, 4}, {7, 2, 3}};
    private static final int SEGMENTS = 9;

    private final NDBase base = new NDBase();
    private final INDArray x = Nd4j.createFromArray(2f, 3f, 5f);
    private final INDArray ids = Nd4j.createFromArray(1, 1, 3);

    private static DynamicCustomOp byName(Op op, boolean sorted, INDArray data, INDArray list) {
        String name = "segment_" + op.name().toLowerCase(Locale.ROOT);
        return sorted
                ? DynamicCustomOp.builder(name).addInputs(data, list).build()
                : DynamicCustomOp.builder("unsorted_" + name)
                        .addInputs(data, list)
                        .addIntegerArguments(SEGMENTS)
                        .build();
    }

    @ParameterizedTest
    @EnumSource(names = {"SUM", "MEAN", "PROD", "MIN", "MAX"})
    void tadpoleGivesTheOraclesValuesInStocksForm(Op op) {
        Random random = new Random(op.ordinal());
        for (DataType type : Samples.TYPES) {
            if (type == DataType.BOOL || op == Op.MEAN && !type.isFPType()) {
                continue;
            }
            for (long[] shape : SHAPES) {
                for (Samples.Layout layout : Samples.Layout.values()) {
                    check(random, op, true, type, shape, layout);
                    check(random, op, false, type, shape, layout);
                }
            }
        }
    }

    private static void check(
            Random random, Op op, boolean sorted, DataType type, long[] shape, Samples.Layout layout) {
        String label = String.format("%s of %s %s %s, sorted %s", op, layout, type, Arrays.toString(shape), sorted);
        double[] values = Samples.values(random, op, type, shape);
        IntStream drawn = random.ints(shape[0], 0, SEGMENTS);
        double[] rowIds = (sorted ? drawn.sorted() : drawn).asDoubleStream().toArray();
        INDArray data = Samples.array(values, shape, type, layout);
        DataType idType = random.nextBoolean() ? DataType.INT32 : DataType.INT64;
        INDArray list = Samples.array(rowIds, new long[] {shape[0]}, idType, layout);

        INDArray ours = handled(() -> Nd4j.exec(byName(op, sorted, data, list)))[0];
        INDArray stock = Stock.EXECUTIONER.exec(byName(op, sorted, data, list))[0];
        assertEquals(stock.dataType(), ours.dataType(), label);
        assertEquals(stock.ordering(), ours.ordering(), label);
        assertArrayEquals(stock.shape(), ours.shape(), label);

        double[] actual = Samples.valuesOf(ours);
        double[] stocks = Samples.valuesOf(stock);
        int columns = values.length / rowIds.length;
        for (int i = 0; i < actual.length; i++) {
            int segment = i / columns;
            int column = i % columns;
            double[] members = IntStream.range(0, rowIds.length)
                    .filter(row -> rowIds[row] == segment)
                    .mapToDouble(row -> values[row * columns + column])
                    .toArray();
            if (members.length == 0) {
                boolean stockWraps = op == Op.MAX && !sorted && !type.isSigned();
                assertEquals(stockWraps ? 0 : stocks[i], actual[i], label);
            } else {
                double expected = Oracle.wrapped(Oracle.valueOf(op, members, null, false), type);
                // Only a mean of these samples is inexact.
                double error = op == Op.MEAN ? Math.abs(expected) * Samples.rounding(type) : 0;
                assertEquals(expected, actual[i], 2 * error, label);
                boolean stockSkipsIt = sorted && columns == 1 && segment == rowIds[0] && members.length == 1;
                assertTrue(stockSkipsIt || Math.abs(expected - stocks[i]) <= 2 * error, "stock's " + label);
            }
        }
    }

    @Test
    void theyComeThroughNdBaseAndSameDiff() {
        assertHandled(() -> base.segmentMax(x, ids), 0, 3, 0, 5);
        assertHandled(() -> base.unsortedSegmentProd(x, ids, 5), 1, 6, 1, 5, 1);
        assertHandled(() -> base.unsortedSegmentMean(x, ids, Nd4j.scalar(5)), 0, 2.5, 0, 5, 0);
        assertHandled(() -> base.segmentMin(x, ids.reshape(1, 3)), 0, 2, 0, 5);
        assertHandled(() -> base.segmentMin(x, ids.reshape(3, 1)), 0, 2, 0, 5);
        SameDiff graph = SameDiff.create();
        assertHandled(graph.segmentMean(graph.constant(x), graph.constant(ids))::eval, 0, 2.5, 0, 5);
        assertHandled(graph.unsortedSegmentSum(graph.constant(x), graph.constant(ids), 4)::eval, 0, 5, 0, 5);
    }

    @Test
    void aMissingLongIsExactlyStocks() {
        for (Op op : List.of(Op.MIN, Op.MAX)) {
            INDArray longs = x.castTo(DataType.INT64);
            assertArrayEquals(
                    Stock.EXECUTIONER.exec(byName(op, false, longs, ids))[0].toLongVector(),
                    handled(() -> Nd4j.exec(byName(op, false, longs, ids)))[0].toLongVector());
        }
    }

    @Test
    void aSuppliedViewIsWrittenOnlyAtItsOwnElements() {
        INDArray parent = Nd4j.valueArrayOf(new long[] {9}, -1, DataType.FLOAT);
        DynamicCustomOp op = byName(Op.MAX, true, x, ids);
        op.addOutputArgument(parent.get(NDArrayIndex.interval(1, 2, 9)));
        handled(() -> Nd4j.exec(op));
        assertValues(parent, -1, 0, -1, 3, -1, 0, -1, 5, -1);
    }

    @Test
    void extremesPassOverNanWhereverItIs() {
        INDArray data = Nd4j.createFromArray(Float.NaN, 1, 2, Float.NaN, Float.NaN);
        INDArray list = Nd4j.createFromArray(0, 0, 1, 1, 2);
        assertValues(Stock.EXECUTIONER.exec(byName(Op.MAX, true, data, list))[0], 1, Double.NaN, Double.NaN);
        assertHandled(() -> base.segmentMax(data, list), 1, 2, Double.NEGATIVE_INFINITY);
    }

    @Test
    void aVectorsFirstSegmentMayHaveOneElement() {
        INDArray list = Nd4j.createFromArray(0, 1, 1);
        assertValues(Stock.EXECUTIONER.exec(byName(Op.MAX, true, x, list))[0], 0, 5);
        assertHandled(() -> base.segmentMax(x, list), 2, 5);
    }

    @Test
    void badIdsAreRefusedByPosition() {
        Map<String, DynamicCustomOp> calls = Map.of(
                "ids[1] is 0 after 1", byName(Op.SUM, true, x, Nd4j.createFromArray(1, 0, 1)),
                "ids[0] is -2", byName(Op.MAX, true, x, Nd4j.createFromArray(-2, -2, -1)),
                "ids[2] is 9", byName(Op.MEAN, false, x, Nd4j.createFromArray(0, 1, SEGMENTS)));
        calls.forEach((cause, op) -> {
            Exception refusal = assertThrows(IllegalArgumentException.class, () -> Nd4j.exec(op));
            assertTrue(refusal.getMessage().contains(cause), refusal.getMessage());
        });
    }

    @Test
    void otherIdTypesGoToStock() {
        Counters.reset();
        assertValues(base.segmentSum(x, ids.castTo(DataType.INT16)), 0, 5, 0, 5);
        assertEquals(Map.of("segment_sum", 1L), Counters.passedOn());
    }
}
