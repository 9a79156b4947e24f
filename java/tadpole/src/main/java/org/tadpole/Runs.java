package org.tadpole;

import java.util.Objects;

/**
 * The reductions of runs of equal keys, where each row of x has a key of any type. Equal keys that are apart make
 * separate runs. The ops are those of {@link Segments}, and an index is a row of x.
 */
public final class Runs {
    private final Tensor keys;
    private final Tensor values;

    private Runs(Tensor keys, Tensor values) {
        this.keys = keys;
        this.values = values;
    }

    /** The results in new Java arrays. While it runs it has room for as many runs as there are keys. */
    public static Runs of(Reduction reduction, Tensor x, Tensor keys) {
        Tensor z = reduction.allocateRows(x, keys.length());
        Tensor uniqueKeys = Tensor.allocate(keys.type(), keys.length());
        Tensor runCount = Tensor.allocate(DataType.INT64);
        Call.runToHost(Call.Kind.BY_KEY, reduction.alongRows(), x, keys, z, uniqueKeys, runCount);
        long count = runCount.getLong(0);
        return new Runs(uniqueKeys.firstRows(count), z.firstRows(count));
    }

    /**
     * Writes to the caller's tensors. A GPU call does not wait, and leaves too many runs for {@link Segments#check}.
     *
     * @param z at least a row for each run; its other rows are left alone
     * @param uniqueKeys null, or a vector of the keys' type with z's rows
     * @param runCount one INT64 or INT32
     */
    public static void into(Reduction reduction, Tensor x, Tensor keys, Tensor z, Tensor uniqueKeys, Tensor runCount) {
        Objects.requireNonNull(keys, "keys");
        Objects.requireNonNull(z, "z");
        Objects.requireNonNull(runCount, "runCount");
        Call.run(Call.Kind.BY_KEY, reduction.alongRows(), x, keys, z, uniqueKeys, runCount);
    }

    public long count() {
        return keys.length();
    }

    /** Each run's first key. */
    public Tensor keys() {
        return keys;
    }

    /** A row for each run. */
    public Tensor values() {
        return values;
    }
}
