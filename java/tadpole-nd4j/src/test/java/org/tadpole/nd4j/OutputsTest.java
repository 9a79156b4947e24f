package org.tadpole.nd4j;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.tadpole.nd4j.Checks.assertHandled;
import static org.tadpole.nd4j.Checks.assertValues;
import static org.tadpole.nd4j.Checks.handled;
import static org.tadpole.nd4j.Checks.matrix;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.memory.conf.WorkspaceConfiguration;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.ops.impl.reduce.Moments;
import org.nd4j.linalg.api.ops.impl.reduce.same.Sum;
import org.nd4j.linalg.api.ops.impl.reduce3.Dot;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;

/** Where results go, and which arrays are refused. */
class OutputsTest {
    private final INDArray x = matrix();

    @Test
    void aSuppliedViewIsWrittenInPlace() {
        INDArray parent = Nd4j.zeros(3, 2);
        INDArray column = parent.getColumn(1, true);
        assertSame(column, handled(() -> x.sum(column, 0)));
        assertValues(parent, 0, 5, 0, 7, 0, 9);
    }

    @Test
    void aSuppliedOutputMayHaveOtherExtentsOrAnotherFloatType() {
        INDArray z = Nd4j.create(DataType.DOUBLE, new long[] {3, 2}, 'f');
        handled(() -> Nd4j.stack(0, x, x).mean(z, 0));
        assertValues(z, 1, 2, 3, 4, 5, 6);
    }

    @Test
    void aSuppliedOutputMayOverlapTheInput() {
        handled(() -> x.sum(x.getRow(1), 0));
        assertValues(x, 1, 2, 3, 5, 7, 9);
    }

    @Test
    void momentsFillsBothSuppliedOutputs() {
        INDArray both = Nd4j.zeros(2, 3);
        handled(() -> Nd4j.exec(new Moments(x, both.getRow(0), both.getRow(1), 0)));
        assertValues(both, 2.5, 3.5, 4.5, 2.25, 2.25, 2.25);
    }

    @Test
    void aNewResultIsLeftInTheOpOrItsContext() throws Exception {
        Sum op = new Sum(x, 1);
        assertSame(handled(() -> Nd4j.exec(op)), op.z());
        OpContext context = Nd4j.getExecutioner().buildContext();
        context.setInputArray(0, x.mul(2));
        handled(() -> Nd4j.exec(op, context));
        assertValues(context.getOutputArray(0), 12, 30);
        assertValues(op.z(), 6, 15);
        context.close();
    }

    @Test
    void resultsGoInTheOpenWorkspaceAndALeakedInputIsCaught() {
        WorkspaceConfiguration configuration =
                WorkspaceConfiguration.builder().initialSize(1 << 16).build();
        INDArray leaked;
        try (MemoryWorkspace workspace = Nd4j.getWorkspaceManager().getAndActivateWorkspace(configuration, "test")) {
            leaked = handled(() -> x.sum(0));
            assertSame(workspace, leaked.data().getParentWorkspace());
            assertSame(workspace, handled(() -> x.argMax(0)).data().getParentWorkspace());
            assertHandled(leaked::sum, 21);
        }
        assertFalse(x.sum(0).isAttached());
        assertTrue(assertThrows(ND4JIllegalStateException.class, leaked::sum)
                .getMessage()
                .contains("leaked"));
        assertThrows(ND4JIllegalStateException.class, leaked::argMax);
    }

    @Test
    void closedArraysAndTheirViewsThrow() throws Exception {
        INDArray row = x.getRow(1);
        OpContext context = Nd4j.getExecutioner().buildContext();
        context.setInputArray(0, row);
        x.close();
        assertThrows(IllegalStateException.class, x::sum);
        assertThrows(IllegalStateException.class, x::argMax);
        assertThrows(IllegalStateException.class, row::sum);
        assertThrows(IllegalStateException.class, () -> Nd4j.exec(new Sum(matrix()), context));
        context.close();
    }

    @Test
    void badOutputsAndAxesThrowWhatStockThrows() {
        assertThrows(ND4JIllegalStateException.class, () -> x.sum(Nd4j.zeros(2), 0));
        assertThrows(IllegalArgumentException.class, () -> x.sum(Nd4j.zeros(DataType.INT32, 3), 0));
        assertThrows(ND4JIllegalStateException.class, () -> x.sum(2));
        assertThrows(ND4JIllegalStateException.class, () -> x.argMax(2));
    }

    @Test
    void aYThatStockWouldMisreadThrowsAndWritesNothing() {
        INDArray z = Nd4j.ones(2);
        assertThrows(IllegalArgumentException.class, () -> Nd4j.exec(new Dot(x, x.castTo(DataType.DOUBLE), z, 1)));
        assertThrows(IllegalArgumentException.class, () -> Nd4j.exec(new Dot(x, Nd4j.ones(2), z, 1)));
        assertThrows(IllegalArgumentException.class, () -> Nd4j.exec(new Dot(x, Nd4j.ones(5))));
        assertValues(z, 1, 1);
    }

    @Test
    void threadsShareTheExecutionerWhileArraysAreCollected() {
        Counters.reset();
        IntStream.range(0, 200).parallel().forEach(k -> {
            if (k % 20 == 0) {
                System.gc();
            }
            assertEquals(
                    k * 65536.0,
                    Nd4j.valueArrayOf(new long[] {65536}, (float) k).sumNumber());
        });
        assertEquals(200, Counters.handled().get("reduce_sum"));
    }
}
