package org.tadpole.spark;

import java.util.Iterator;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.tadpole.Partial;

/** Reduces an array that is an RDD of {@link Block}s. */
public final class Blocks {
    private Blocks() {}

    /**
     * Folds each partition's blocks where they are, and merges the partials by Spark's tree aggregation.
     *
     * @param none a partial of no rows, which says what to compute
     */
    public static Partial reduce(JavaRDD<Block> blocks, Partial none) {
        if (none.rows() != 0) {
            throw new IllegalArgumentException(
                    "the partial has " + none.rows() + " rows, expected none: merge it with the result");
        }
        return blocks.treeAggregate(
                none, (partial, block) -> partial.update(block.tensor(), block.firstRow()), Partial::merge);
    }

    /**
     * Sets each block's first row from its place in the RDD. It runs a job to count rows, and needs an RDD whose order
     * is the same each time that it is computed, as {@code zipWithIndex} does.
     */
    public static JavaRDD<Block> numbered(JavaRDD<Block> blocks) {
        List<Long> counts = blocks.mapPartitions(
                        partition -> List.of(rowsOf(partition)).iterator())
                .collect();
        long[] starts = new long[counts.size()];
        for (int i = 1; i < starts.length; i++) {
            starts[i] = starts[i - 1] + counts.get(i - 1);
        }
        return blocks.mapPartitionsWithIndex((index, partition) -> numberedFrom(starts[index], partition), true);
    }

    private static long rowsOf(Iterator<Block> blocks) {
        long rows = 0;
        while (blocks.hasNext()) {
            rows += blocks.next().rows();
        }
        return rows;
    }

    private static Iterator<Block> numberedFrom(long start, Iterator<Block> blocks) {
        return new Iterator<>() {
            private long row = start;

            @Override
            public boolean hasNext() {
                return blocks.hasNext();
            }

            @Override
            public Block next() {
                Block block = blocks.next().at(row);
                row += block.rows();
                return block;
            }
        };
    }
}
