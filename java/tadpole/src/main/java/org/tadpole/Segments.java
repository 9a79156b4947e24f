package org.tadpole;

import java.util.Arrays;
import java.util.Objects;

/**
 * A division of rows, along axis 0, into segments. Row i of a result reduces segment i by SUM, MEAN, PROD, MIN, MAX,
 * ARGMIN or ARGMAX; an empty segment gives the op's empty value, or the index -1.
 *
 * <p>Offsets and ids are INT32 or INT64 vectors that live where x does. Each call reads and checks them anew.
 */
public final class Segments {
    private final Call.Kind kind;
    private final Tensor list;
    private final long count;

    private Segments(Call.Kind kind, Tensor list, long count) {
        if (count < 0) {
            throw new IllegalArgumentException("count is " + count + ", expected 0 or more");
        }
        this.kind = kind;
        this.list = Objects.requireNonNull(list, "ids");
        this.count = count;
    }

    /** Segment i is the rows from offsets[i] up to offsets[i + 1]. An index counts from its segment's start. */
    public static Segments ofOffsets(Tensor offsets) {
        if (offsets.length() == 0) {
            throw new IllegalArgumentException("offsets is empty, expected one more than there are segments");
        }
        return new Segments(Call.Kind.BY_OFFSETS, offsets, offsets.length() - 1);
    }

    /** Row r belongs to segment ids[r], which is less than {@code count}. An index is a row of x. */
    public static Segments ofUnsortedIds(Tensor ids, long count) {
        return new Segments(Call.Kind.BY_UNSORTED_IDS, ids, count);
    }

    /** The same for ids that never decrease, which spares a sort. */
    public static Segments ofSortedIds(Tensor ids, long count) {
        return new Segments(Call.Kind.BY_SORTED_IDS, ids, count);
    }

    /**
     * Waits for a GPU stream.
     *
     * @throws IllegalArgumentException if a call on it since the last check had bad offsets, bad ids or too many runs
     */
    public static void check(DeviceStream stream) {
        Call.checkSegments(stream);
    }

    public long count() {
        return count;
    }

    /** The result in a new Java array. On a GPU it includes a {@link #check}. */
    public Tensor apply(Reduction reduction, Tensor x) {
        Tensor z = reduction.allocateRows(x, count);
        Call.runToHost(kind, reduction.alongRows(), x, list, z);
        return z;
    }

    /** z has a row for each segment. A GPU call does not wait, and leaves bad offsets and ids for {@link #check}. */
    public void into(Reduction reduction, Tensor x, Tensor z) {
        // The engine reads the count from z, so it cannot tell that z is for another.
        if (z.rank() > 0 && z.shape()[0] != count) {
            throw new IllegalArgumentException(
                    "z has the shape " + Arrays.toString(z.shape()) + ", expected " + count + " rows");
        }
        Call.run(kind, reduction.alongRows(), x, list, z);
    }
}
