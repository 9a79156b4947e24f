package org.tadpole.nd4j;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.executioner.OpExecutioner;
import org.nd4j.linalg.api.ops.impl.indexaccum.FirstIndex;
import org.nd4j.linalg.api.ops.impl.indexaccum.custom.ArgMax;
import org.nd4j.linalg.api.ops.impl.reduce.same.Sum;
import org.nd4j.linalg.exception.ND4JOpProfilerException;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.conditions.Conditions;
import org.nd4j.linalg.profiler.OpProfiler;
import org.nd4j.linalg.profiler.ProfilerConfig;

/** ND4J's profiler sees the same of either executioner. */
class ProfilerTest {
    private final List<OpExecutioner> executioners = List.of(Nd4j.getExecutioner(), Stock.EXECUTIONER);
    private final OpProfiler profiler = OpProfiler.getInstance();
    private final ProfilerConfig original = profiler.getConfig();

    @AfterEach
    void restoreTheProfiler() {
        profiler.setConfig(original);
    }

    @Test
    void eachKindOfOpIsCountedOnce() {
        INDArray x = Checks.matrix();
        profiler.setConfig(ProfilerConfig.builder().checkElapsedTime(true).build());
        for (OpExecutioner executioner : executioners) {
            profiler.reset();
            executioner.exec(new Sum(x, 0));
            executioner.exec(new FirstIndex(x, Conditions.isNan()));
            executioner.exec(new ArgMax(x));
            assertEquals(3, profiler.getInvocationsCount());
        }
    }

    @Test
    void stridedTadsAreReported() {
        INDArray x = Checks.matrix();
        profiler.setConfig(ProfilerConfig.builder().notOptimalTAD(true).build());
        for (OpExecutioner executioner : executioners) {
            profiler.reset();
            executioner.exec(new Sum(x, 0));
            assertEquals(1, profiler.getTadStridedAggregator().getTotalEventsNumber());
        }
    }

    @Test
    void nanPanicsInCustomOpsButNotInLegacyReductions() {
        INDArray x = Nd4j.createFromArray(1, Float.NaN);
        profiler.setConfig(ProfilerConfig.builder().checkForNAN(true).build());
        for (OpExecutioner executioner : executioners) {
            assertThrows(ND4JOpProfilerException.class, () -> executioner.exec(new ArgMax(x)));
            assertTrue(Double.isNaN(executioner.exec(new Sum(x)).getDouble(0)));
        }
    }
}
