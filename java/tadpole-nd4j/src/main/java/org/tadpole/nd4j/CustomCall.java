package org.tadpole.nd4j;

import java.util.List;
import org.nd4j.linalg.api.ndarray.INDArray;

/** A custom op, with its inputs, that Tadpole has agreed to run. */
interface CustomCall {
    /** New arrays of the types, shapes and order that stock would make. */
    INDArray[] createOutputs();

    void run(List<INDArray> outputs);
}
