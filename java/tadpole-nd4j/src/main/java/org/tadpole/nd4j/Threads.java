package org.tadpole.nd4j;

import org.nd4j.linalg.api.ndarray.INDArray;

/**
 * Keeps small work on the calling thread for longer than the engine would. OpenBLAS's workers spin on every core
 * between a network's matrix products, so a team of ours may wait a whole time slice for one of its members.
 */
final class Threads {
    private static final long PARALLEL_BYTES = 4 << 20;

    private Threads() {}

    /** The setting for work that reads an array so many times: 1, or 0 to let the engine decide. */
    static int forReading(INDArray array, long times) {
        return (double) array.length() * array.dataType().width() * times < PARALLEL_BYTES ? 1 : 0;
    }
}
