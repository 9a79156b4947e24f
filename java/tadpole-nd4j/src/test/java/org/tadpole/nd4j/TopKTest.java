package org.tadpole.nd4j;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.tadpole.nd4j.Checks.assertValues;
import static org.tadpole.nd4j.Checks.handled;

import org.junit.jupiter.api.Test;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.impl.transforms.custom.TopK;
import org.nd4j.linalg.factory.Nd4j;

/** top_k through each of ND4J's ways to it, beside what stock gives. */
class TopKTest {
    private final INDArray x = Nd4j.createFromArray(1f, 7f, 3f, 7f, 5f);

    private static CustomOp byName(INDArray input, int k) {
        return DynamicCustomOp.builder("top_k")
                .addInputs(input)
                .addIntegerArguments(k)
                .addBooleanArguments(true)
                .build();
    }

    @Test
    void byNameKeepsBothOfTwoEqualValues() {
        assertValues(Stock.EXECUTIONER.exec(byName(x, 3))[1], 3, 4, 2);
        INDArray[] outputs = handled(() -> Nd4j.exec(byName(x, 3)));
        assertValues(outputs[0], 7, 7, 5);
        assertValues(outputs[1], 1, 3, 4);
    }

    @Test
    void theClassGivesKElementsAndNotOne() {
        assertEquals(1, Stock.EXECUTIONER.exec(new TopK(x, 3, true))[1].length());
        assertValues(handled(() -> Nd4j.nn().topK(x, 3, true))[1], 1, 3, 4);
        assertValues(handled(() -> Nd4j.nn().topK(x, 2, false))[1], 1, 3);
    }

    @Test
    void outputsAreMadeAsStockMakesThem() {
        for (char order : new char[] {'c', 'f'}) {
            INDArray matrix = Checks.matrix().dup(order);
            INDArray[] stock = Stock.EXECUTIONER.exec(byName(matrix, 2));
            INDArray[] own = handled(() -> Nd4j.exec(byName(matrix, 2)));
            for (int i = 0; i < 2; i++) {
                assertEquals(stock[i].dataType(), own[i].dataType());
                assertEquals(stock[i].ordering(), own[i].ordering());
                assertArrayEquals(stock[i].shape(), own[i].shape());
            }
            assertValues(own[0], 3, 2, 6, 5);
        }
    }

    @Test
    void sameDiffGetsKElements() {
        SameDiff graph = SameDiff.create();
        SDVariable[] top = graph.nn().topK(graph.constant(x), 3, true);
        assertValues(handled(top[1]::eval), 1, 3, 4);
    }

    @Test
    void nanComesLast() {
        assertValues(handled(() -> Nd4j.nn().topK(Nd4j.createFromArray(Float.NaN, 1f, 2f), 2, true))[1], 2, 1);
    }

    @Test
    void aKThatIsTooLargeIsRefused() {
        assertThrows(IllegalArgumentException.class, () -> Nd4j.nn().topK(x, 6, true));
    }
}
