package org.tadpole.nd4j;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

class ThreadsTest {
    @Test
    void onlyLargeWorkIsLeftToTheEngine() {
        INDArray mebibyte = Nd4j.create(DataType.FLOAT, 512, 512);
        assertEquals(1, Threads.forReading(mebibyte, 3));
        assertEquals(0, Threads.forReading(mebibyte, 4));
        assertEquals(0, Threads.forReading(mebibyte, Long.MAX_VALUE));
    }
}
