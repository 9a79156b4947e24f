package org.tadpole;

import java.io.Serializable;

/**
 * A reduction over some rows of an array that is split along axis 0. Blocks and merges may come in any order: indices
 * and counts are those of the whole array, and floats keep their error bound. A row that comes twice is refused.
 *
 * <p>It is an immutable value on the Java heap. Its serialised form is for transport between processes that run one
 * version of Tadpole, and not for storage.
 */
public final class Partial implements Serializable {
    private static final long serialVersionUID = 1;
    private static final long NOT_TOP_K = -1;

    private final byte[] bytes;
    private final boolean isTopK;
    private final int threads;

    private Partial(byte[] bytes, boolean isTopK, int threads) {
        this.bytes = bytes;
        this.isTopK = isTopK;
        this.threads = threads;
    }

    /** Over no rows yet. The axes count as in a block, and must include 0; {@code rowShape} is a block's after it. */
    public static Partial of(Reduction reduction, DataType type, long... rowShape) {
        if (reduction.keepDims) {
            throw new IllegalArgumentException("a partial does not take keepDims");
        }
        return create(reduction, NOT_TOP_K, type, rowShape);
    }

    /** The same for the largest or smallest elements. */
    public static Partial of(Selection selection, DataType type, long... rowShape) {
        Op op = selection.settings.op;
        if (op.family() == Op.Family.REDUCE3) {
            throw new IllegalArgumentException("the selection is nearest by " + op + ", expected largest or smallest");
        }
        return create(selection.settings, selection.k, type, rowShape);
    }

    /** With a block that starts at row {@code firstRow} of the whole. */
    public Partial update(Tensor block, long firstRow) {
        if (block.device() != Tadpole.HOST) {
            throw new IllegalArgumentException(
                    "block is on " + Tadpole.placeName(block.device()) + ", expected the host, where a partial lives");
        }
        // The op is the partial's own, so the call's is not read.
        long[] words = Call.encode(Reduction.of(Op.SUM).threads(threads), block);
        try (Leases leases = new Leases()) {
            leases.take(block.memory.lifetime);
            return with(Native.partialUpdate(bytes, firstRow, words, words.length, block.memory.array));
        }
    }

    /** With the rows of another partial of the same reduction. */
    public Partial merge(Partial other) {
        return with(Native.partialMerge(bytes, other.bytes));
    }

    public long rows() {
        return Native.partialRows(bytes);
    }

    /** The result so far, in a new Java array. For top-k, the indices. */
    public Tensor result() {
        Tensor z = allocate(false);
        Native.partialFinish(bytes, z.memory.array, isTopK ? allocate(true).memory.array : null);
        return z;
    }

    /** The values that go with an arg op's or top-k's indices, or the mean that goes with a variance. */
    public Tensor companion() {
        Tensor companion = allocate(true);
        Native.partialFinish(bytes, allocate(false).memory.array, companion.memory.array);
        return companion;
    }

    private static Partial create(Reduction reduction, long k, DataType type, long[] rowShape) {
        long[] noRows = new long[1 + rowShape.length];
        System.arraycopy(rowShape, 0, noRows, 1, rowShape.length);
        long[] words = Call.encode(reduction, Tensor.allocate(type, noRows));
        return new Partial(Native.partialCreate(words, words.length, k), k != NOT_TOP_K, reduction.threads);
    }

    private Partial with(byte[] next) {
        return new Partial(next, isTopK, threads);
    }

    private Tensor allocate(boolean companion) {
        long[] shapeInfo = Layout.copyOf(Native.partialShapeInfo(bytes, companion));
        return Tensor.allocate(Layout.type(shapeInfo), Layout.shape(shapeInfo));
    }
}
