package org.tadpole.nd4j;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.util.Map;
import java.util.function.Supplier;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Assertions that the backend's tests share. */
final class Checks {
    private Checks() {}

    static INDArray matrix() {
        return Nd4j.createFromArray(new float[][] {{1, 2, 3}, {4, 5, 6}});
    }

    /** Makes a call whose reductions must all run on Tadpole. */
    static <T> T handled(Supplier<T> call) {
        Counters.reset();
        T result = call.get();
        assertFalse(Counters.handled().isEmpty(), "Tadpole did not run");
        assertEquals(Map.of(), Counters.passedOn());
        return result;
    }

    static void assertHandled(Supplier<INDArray> call, double... expected) {
        assertValues(handled(call), expected);
    }

    static void assertValues(INDArray actual, double... expected) {
        assertArrayEquals(expected, Samples.valuesOf(actual), 1e-6);
    }
}
