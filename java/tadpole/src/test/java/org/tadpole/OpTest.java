package org.tadpole;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Java's enums against the engine's tables and values. */
class OpTest {
    @Test
    void opsAreTheEnginesTableInItsOrder() {
        List<String> table = new ArrayList<>();
        for (Op.Family family : Op.Family.values()) {
            for (int opNum = 0; Native.opName(family.number, opNum) != null; opNum++) {
                table.add(family + " " + opNum + " " + Native.opName(family.number, opNum));
            }
        }
        List<String> ops = Arrays.stream(Op.values())
                .map(op -> op.family() + " " + op.opNum() + " " + op.name().toLowerCase(Locale.ROOT))
                .collect(Collectors.toList());
        assertEquals(table, ops);
        assertNull(Native.opName(Op.Family.values().length + 1, 0), "the engine has a family that Java lacks");
    }

    @Test
    void theLibraryHasTheJarsVersion() {
        assertEquals(System.getProperty("tadpole.version"), Tadpole.version());
    }

    @ParameterizedTest
    @EnumSource
    void everyOpGivesItsValueInEachFormOfCall(Op op) {
        OpExample example = new OpExample(op);
        Tensor x = Tensor.of(example.x);
        Tensor y = example.y == null ? null : Tensor.of(example.y);
        assertEquals(example.expected, example.reduction.toDouble(x, y), 1e-13);

        Tensor threeRows = x.view(0, new long[] {3, 4}, new long[] {0, 1});
        double[] expected = {example.expected, example.expected, example.expected};
        assertArrayEquals(
                expected, example.reduction.along(1).apply(threeRows, y).toDoubleArray(), 1e-13);
    }

    @ParameterizedTest
    @CsvSource({
        "BOOL, 2, 1",
        "INT8, -2, -2",
        "UINT8, -2, 254",
        "INT16, -2, -2",
        "UINT16, -2, 65534",
        "INT32, -2, -2",
        "UINT32, -2, 4294967294",
        "INT64, -2, -2",
        "UINT64, -2, 18446744073709551614",
        "FLOAT16, 0xc100, -2.5",
        "FLOAT16, 1, 5.9604644775390625e-8",
        "FLOAT16, 0xfc00, -Infinity",
        "FLOAT16, 0x7e00, NaN",
        "BFLOAT16, 0xc020, -2.5",
        "FLOAT32, 0xc0200000, -2.5",
        "FLOAT64, 0x4004000000000000, 2.5"
    })
    void javaAndTheEngineReadTheSameBitsAlike(DataType type, long bits, double value) {
        Tensor[] bySize = {
            Tensor.of(new byte[] {(byte) bits}),
            Tensor.of(new short[] {(short) bits}),
            Tensor.of(new int[] {(int) bits}),
            Tensor.of(new long[] {bits})
        };
        Tensor x = bySize[Integer.numberOfTrailingZeros(type.size())].as(type);
        Reduction max = Reduction.of(Op.MAX);
        assertEquals(value, Reduction.of(Op.MEAN).toDouble(x));
        assertEquals(value, max.toDouble(x));
        assertEquals(value, max.apply(x).getDouble(0));
        assertEquals(type, max.apply(x).type());
    }

    @ParameterizedTest
    @CsvSource({
        "NEAR, 5",
        "FAR, 7",
        "LESS, 3",
        "GREATER, 5",
        "LESS_OR_EQUAL, 7",
        "GREATER_OR_EQUAL, 9",
        "ABS_LESS, 2",
        "ABS_GREATER, 6",
        "INFINITE, 2",
        "NAN, 1",
        "EQUAL, 4",
        "NOT_EQUAL, 9",
        "ABS_GREATER_OR_EQUAL, 10",
        "ABS_LESS_OR_EQUAL, 6",
        "FINITE, 10",
        "NOT_FINITE, 3"
    })
    void eachMatchCountsWhatItsNameSays(Match match, long count) {
        double infinity = Double.POSITIVE_INFINITY;
        Tensor x = Tensor.of(new double[] {-3, 0, 1, 2, 2, 2, 2, 2.25, 4, 5, infinity, infinity, Double.NaN});
        assertEquals(
                count, Reduction.of(Op.MATCH_CONDITION).where(match, 2, 0.5).toLong(x));
    }
}
