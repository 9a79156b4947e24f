package org.tadpole;

import java.util.Arrays;

/** Reads and writes libnd4j's shapeInfo: [rank, extents..., strides..., options, ews, order]. */
final class Layout {
    private static final int MAX_RANK = 32;
    private static final long EMPTY_FLAG = 8;

    private Layout() {}

    /** Null strides mean dense and row-major. The ews word says "use the strides", which is true of any view. */
    static long[] of(DataType type, long[] shape, long[] strides) {
        int rank = checkedRank(shape.length);
        if (strides != null && strides.length != rank) {
            throw new IllegalArgumentException(
                    "strides " + Arrays.toString(strides) + " must have one entry for each of " + rank + " axes");
        }
        long[] info = new long[2 * rank + 4];
        info[0] = rank;
        long dense = 1;
        for (int axis = rank - 1; axis >= 0; axis--) {
            info[1 + axis] = shape[axis];
            info[1 + rank + axis] = strides == null ? dense : strides[axis];
            dense *= shape[axis];
        }
        info[2 * rank + 1] = options(info, type);
        info[2 * rank + 3] = 'c';
        return info;
    }

    /** A private copy of a caller's shapeInfo, in which rank 0 has the four-word form. */
    static long[] copyOf(long[] shapeInfo) {
        long[] info = shapeInfo.clone();
        int words = 2 * checkedRank(info.length == 0 ? 0 : info[0]) + 4;
        if (info.length < words) {
            throw new IllegalArgumentException(
                    "shapeInfo " + Arrays.toString(info) + " is too short: its rank needs " + words + " words");
        }
        boolean sixWordScalar = words == 4 && info[3] != 'c' && info[3] != 'f';
        return sixWordScalar ? new long[] {0, info[3], 1, 'c'} : info;
    }

    static long[] retyped(long[] info, DataType type) {
        long[] copy = info.clone();
        copy[2 * rank(info) + 1] = options(info, type);
        return copy;
    }

    static int rank(long[] info) {
        return (int) info[0];
    }

    static long[] shape(long[] info) {
        return Arrays.copyOfRange(info, 1, 1 + rank(info));
    }

    static long[] strides(long[] info) {
        return Arrays.copyOfRange(info, 1 + rank(info), 1 + 2 * rank(info));
    }

    static DataType type(long[] info) {
        return DataType.ofOptions(info[2 * rank(info) + 1]);
    }

    /** @throws IllegalArgumentException for a negative extent, or more elements than a long can count */
    static long length(long[] info) {
        int rank = rank(info);
        boolean empty = rank == 0 && (info[1] & EMPTY_FLAG) != 0;
        boolean overflowed = false;
        long length = 1;
        for (int axis = 1; axis <= rank; axis++) {
            if (info[axis] < 0) {
                throw new IllegalArgumentException("shape " + Arrays.toString(shape(info)) + " has a negative extent");
            }
            empty |= info[axis] == 0;
            overflowed |= Math.multiplyHigh(length, info[axis]) != 0 || length * info[axis] < 0;
            length *= info[axis];
        }
        if (overflowed && !empty) {
            throw new IllegalArgumentException("shape " + Arrays.toString(shape(info)) + " has 2^63 elements or more");
        }
        return empty ? 0 : length;
    }

    /** Whether a non-empty view whose first element is at {@code offset} stays within {@code capacity} elements. */
    static boolean fits(long[] info, long offset, long capacity) {
        int rank = rank(info);
        long lowest = offset;
        long highest = offset;
        try {
            for (int axis = 1; axis <= rank; axis++) {
                long reach = Math.multiplyExact(info[axis] - 1, info[rank + axis]);
                lowest = Math.addExact(lowest, Math.min(reach, 0));
                highest = Math.addExact(highest, Math.max(reach, 0));
            }
        } catch (ArithmeticException e) {
            return false;
        }
        return lowest >= 0 && highest < capacity;
    }

    /** How far, in elements, a row-major position lies from the first. */
    static long offsetOf(long[] info, long position) {
        int rank = rank(info);
        long offset = 0;
        for (int axis = rank; axis >= 1; axis--) {
            offset += position % info[axis] * info[rank + axis];
            position /= info[axis];
        }
        return offset;
    }

    /** Whether the elements follow each other in row-major order. */
    static boolean isDense(long[] info) {
        int rank = rank(info);
        long dense = 1;
        for (int axis = rank; axis >= 1; axis--) {
            if (info[axis] != 1 && info[rank + axis] != dense) {
                return false;
            }
            dense *= info[axis];
        }
        return true;
    }

    private static long options(long[] info, DataType type) {
        return type.optionBits | (length(info) == 0 ? EMPTY_FLAG : 0);
    }

    private static int checkedRank(long rank) {
        if (rank < 0 || rank > MAX_RANK) {
            throw new IllegalArgumentException("rank " + rank + " is outside 0 to " + MAX_RANK);
        }
        return (int) rank;
    }
}
