package org.tadpole.nd4j;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.tadpole.nd4j.Checks.assertHandled;
import static org.tadpole.nd4j.Checks.handled;
import static org.tadpole.nd4j.Checks.matrix;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.impl.reduce.same.Sum;
import org.nd4j.linalg.api.ops.impl.reduce3.CosineSimilarity;
import org.nd4j.linalg.api.ops.impl.reduce3.Dot;
import org.nd4j.linalg.api.ops.impl.reduce3.EqualsWithEps;
import org.nd4j.linalg.api.ops.impl.reduce3.EuclideanDistance;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.BooleanIndexing;
import org.nd4j.linalg.indexing.conditions.Conditions;
import org.nd4j.linalg.ops.transforms.Transforms;

/** The calls that programs make reach Tadpole, and the rest reach stock. */
class RoutingTest {
    private final INDArray x = matrix();

    @Test
    void aNegativeAxisCountsFromTheEndOfTheLongerOperand() {
        INDArray query = Nd4j.createFromArray(1f, 2f);
        INDArray points = Nd4j.createFromArray(new float[][] {{1, 2}, {4, 6}});
        assertHandled(() -> Nd4j.getExecutioner().exec(new EuclideanDistance(query, points, -1)), 0, 5);
        assertHandled(() -> Nd4j.getExecutioner().exec(new EuclideanDistance(points, query, -1)), 0, 5);
    }

    @Test
    void arrayMethods() {
        assertHandled(() -> x.sum(0), 5, 7, 9);
        assertHandled(() -> x.mean(1), 2, 5);
        assertHandled(() -> x.var(false, 0), 2.25, 2.25, 2.25);
        assertHandled(() -> x.std(1), 1, 1);
        assertHandled(() -> x.argMax(1), 2, 2);
        assertHandled(() -> Nd4j.argMin(x, 0), 0, 0, 0);
        assertEquals(21.0, handled(x::sumNumber));
        assertEquals(15.0, handled(x.getRow(1)::norm1Number));
        assertTrue(handled(() -> x.equals(x.dup('f'))));
        assertFalse(handled(() -> x.equals(x.add(0.01))));
        assertTrue(handled(() -> x.equalsWithEps(x.add(0.01), 0.1)));
    }

    @Test
    void transformsAndConditions() {
        assertHandled(() -> Transforms.dot(x, x), 91);
        assertEquals(9, handled(() -> Transforms.manhattanDistance(x.getRow(0), x.getRow(1))));
        assertHandled(() -> Transforms.allManhattanDistances(x, x.getRows(1, 0, 1), 1), 9, 0, 9, 0, 9, 0);
        assertTrue(handled(() -> BooleanIndexing.and(x, Conditions.greaterThan(0))));
        assertHandled(() -> BooleanIndexing.firstIndex(x, Conditions.greaterThan(2), 1), 2, 0);
        assertHandled(() -> BooleanIndexing.lastIndex(x, Conditions.epsEquals(2)), 1);
    }

    @Test
    void namespacesOfOps() {
        assertHandled(() -> Nd4j.math().logSumExp(Nd4j.zeros(2, 2), 1), Math.log(2), Math.log(2));
        assertHandled(() -> Nd4j.math().moments(x, new int[] {1}, false)[0], 2, 5);
        assertHandled(() -> Nd4j.math().moments(x, Nd4j.createFromArray(0), true)[1], 2.25, 2.25, 2.25);
    }

    @Test
    void customOpsReadEachPlaceThatAnArgumentMayBeIn() {
        DynamicCustomOp corrected = DynamicCustomOp.builder("reduce_variance")
                .addInputs(x, Nd4j.createFromArray(-1L))
                .addFloatingPointArguments(1.0, 1.0)
                .build();
        assertHandled(() -> Nd4j.exec(corrected)[0], 1, 1);
        assertArrayEquals(new long[] {2, 1}, corrected.getOutputArgument(0).shape());

        DynamicCustomOp narrow = DynamicCustomOp.builder("argmax").addInputs(x).build();
        narrow.addDArgument(DataType.INT32);
        assertEquals(DataType.INT32, handled(() -> Nd4j.exec(narrow)[0]).dataType());
    }

    @Test
    void pairsOfUnlikeShapesMeetInRowMajorOrder() {
        INDArray y = Nd4j.createFromArray(1f, 0, 2);
        assertHandled(() -> Nd4j.exec(new Dot(x, y, 1)), 7, 16);
        assertHandled(() -> Nd4j.exec(new Dot(y.reshape(1, 3), x, 1)), 7, 16);
        assertHandled(() -> Nd4j.exec(new Dot(x, x.transpose())), 86);
        assertHandled(() -> Nd4j.exec(new Dot(Nd4j.stack(0, x, x), x.transpose(), 1, 2)), 86, 86);
        assertHandled(() -> Nd4j.exec(new CosineSimilarity(y.reshape(3, 1), y)), 1);
    }

    @Test
    void sameDiffGraphsAndTheirGradients() {
        SameDiff graph = SameDiff.create();
        SDVariable input = graph.var("input", x);
        graph.sum("sums", input, -1);
        graph.math().reduceMax("maxima", input, graph.constant(Nd4j.createFromArray(0)));
        graph.argmax("best", input, 1);
        graph.variance("variances", input, false, 0);
        graph.math().euclideanDistance("distances", input, input.add(2), 0);
        graph.math().logSumExp("soft", input.mul(0), 0);
        graph.mean("loss", input).markAsLoss();
        assertHandled(() -> graph.outputSingle(Map.of(), "sums"), 6, 15);
        assertHandled(() -> graph.outputSingle(Map.of(), "best"), 2, 2);
        assertHandled(() -> graph.outputSingle(Map.of(), "variances"), 2.25, 2.25, 2.25);
        assertHandled(() -> graph.outputSingle(Map.of(), "distances").div(Math.sqrt(8)), 1, 1, 1);
        assertHandled(() -> graph.outputSingle(Map.of(), "soft").div(Math.log(2)), 1, 1, 1);
        assertHandled(() -> graph.outputSingle(Map.of(), "maxima"), 4, 5, 6);
        assertEquals(
                1 / 6.0,
                graph.calculateGradients(Map.of(), "input").get("input").getDouble(4),
                1e-7);
    }

    @Test
    void emptyArraysGiveTheEmptyValue() {
        assertHandled(() -> Nd4j.create(DataType.FLOAT, 0, 2).sum(0), 0, 0);
        assertHandled(() -> Nd4j.exec(new Sum(Nd4j.empty(DataType.FLOAT))), 0);
        assertArrayEquals(
                new long[] {0}, Nd4j.create(DataType.FLOAT, 0, 2).sum(1).shape());
    }

    @Test
    void formsThatTadpoleLacksGoToStockAndAreCountedOnce() {
        Sum copy = new Sum(x, x.ulike());
        copy.setEmptyReduce(true);
        DynamicCustomOp bothAxes = DynamicCustomOp.builder("reduce_max")
                .addInputs(x, Nd4j.createFromArray(0))
                .addIntegerArguments(0)
                .build();
        Counters.reset();
        Checks.assertValues(Nd4j.exec(copy), 1, 2, 3, 4, 5, 6);
        Checks.assertValues(Nd4j.exec(bothAxes)[0], 4, 5, 6);
        Checks.assertValues(Nd4j.exec(new EqualsWithEps(x, x, new int[0])), 0);
        assertEquals(Map.of(), Counters.handled());
        assertEquals(Map.of("reduce_sum", 1L, "reduce_max", 1L, "equals_with_eps", 1L), Counters.passedOn());
    }

    @Test
    void otherOpsAreUntouchedAndUncounted() {
        Counters.reset();
        Checks.assertValues(x.mmul(x.transpose()).add(1), 15, 33, 33, 78);
        Checks.assertValues(x.cumsum(1), 1, 3, 6, 4, 9, 15);
        assertEquals(Map.of(), Counters.handled());
        assertEquals(Map.of(), Counters.passedOn());
    }
}
