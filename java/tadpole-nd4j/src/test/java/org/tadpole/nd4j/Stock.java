package org.tadpole.nd4j;

import java.util.Arrays;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.executioner.OpExecutioner;
import org.nd4j.linalg.cpu.nativecpu.ops.NativeOpExecutioner;
import org.nd4j.linalg.factory.Nd4j;
import org.tadpole.Op;

/** Stock ND4J, beside the backend in the same process, and the faults of its that a comparison has to allow for. */
final class Stock {
    static final OpExecutioner EXECUTIONER;

    static {
        Nd4j.getBackend(); // An executioner can only be made once ND4J has initialised.
        EXECUTIONER = new NativeOpExecutioner();
    }

    private Stock() {}

    /**
     * Whether stock might stray outside an array, and so must get dense copies. With keepDims, custom ops write past the
     * result of a column-major x; pair ops walk y with x's strides.
     */
    static boolean needsDenseCopies(Spelling spelling, INDArray x, INDArray y, boolean keepDims) {
        return spelling.customName != null && keepDims && x.ordering() == 'f'
                || y != null && !Arrays.equals(x.stride(), y.stride());
    }

    static INDArray run(Spelling spelling, INDArray x, INDArray y, int[] axes, boolean keepDims) {
        return needsDenseCopies(spelling, x, y, keepDims)
                ? spelling.runner.run(EXECUTIONER, x.dup('c'), y == null ? null : y.dup('c'), axes, keepDims)
                : spelling.runner.run(EXECUTIONER, x, y, axes, keepDims);
    }

    /** Whether stock gives wrong values for some of the differential test's inputs. */
    static boolean hasKnownFault(Op op, DataType type, int[] axes, boolean keepDims) {
        switch (op) {
            case ENTROPY:
            case LOG_ENTROPY:
            case SHANNON_ENTROPY:
                return !type.isFPType(); // Logarithms are truncated.
            case MANHATTAN:
            case EUCLIDEAN:
                return !type.isSigned(); // Differences wrap.
            case MAX:
                return !type.isSigned(); // The start value wraps to 1.
            case ARGAMIN:
                return type.isSigned(); // The first element keeps its sign.
            case MEAN:
            case AMEAN:
            case NORM1:
            case NORM2:
            case SQUARED_NORM:
                return type.width() == 1; // The total is kept in x's type.
            case FIRST_INDEX:
            case LAST_INDEX:
            case MATCH_CONDITION:
                return type == DataType.BOOL; // The mode is cast to bool.
            case LOGSUMEXP:
                return keepDims && axes.length > 1 && axes[0] > axes[1];
            default:
                return false;
        }
    }
}
