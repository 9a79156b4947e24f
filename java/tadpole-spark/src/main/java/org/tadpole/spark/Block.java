package org.tadpole.spark;

import java.io.Serializable;
import java.lang.reflect.Array;
import java.util.Arrays;
import org.tadpole.DataType;
import org.tadpole.Tensor;

/** Consecutive rows of a large array, dense and row-major in a Java array that is not copied. */
public final class Block implements Serializable {
    private static final long serialVersionUID = 1;

    private final long firstRow;
    private final Serializable elements;
    private final DataType type;
    private final long[] shape;

    /**
     * @param firstRow where the block starts in the whole array
     * @param elements a primitive array with elements of the type's size, such as a {@code byte[]} for UINT8
     * @param shape the rows, and then the extents of one row
     */
    public Block(long firstRow, Serializable elements, DataType type, long... shape) {
        this.firstRow = firstRow;
        this.elements = elements;
        this.type = type;
        this.shape = shape.clone();
        if (shape.length == 0 || tensor().length() != Array.getLength(elements)) {
            throw new IllegalArgumentException("shape is " + Arrays.toString(shape) + ", expected rows that hold all "
                    + Array.getLength(elements) + " elements");
        }
    }

    public long firstRow() {
        return firstRow;
    }

    public long rows() {
        return shape[0];
    }

    /** The same elements at another place in the whole. */
    public Block at(long row) {
        return new Block(row, elements, type, shape);
    }

    public Tensor tensor() {
        return inArraysType().as(type);
    }

    private Tensor inArraysType() {
        if (elements instanceof float[]) {
            return Tensor.of((float[]) elements, shape);
        } else if (elements instanceof double[]) {
            return Tensor.of((double[]) elements, shape);
        } else if (elements instanceof byte[]) {
            return Tensor.of((byte[]) elements, shape);
        } else if (elements instanceof short[]) {
            return Tensor.of((short[]) elements, shape);
        } else if (elements instanceof int[]) {
            return Tensor.of((int[]) elements, shape);
        } else if (elements instanceof long[]) {
            return Tensor.of((long[]) elements, shape);
        } else if (elements instanceof boolean[]) {
            return Tensor.of((boolean[]) elements, shape);
        }
        throw new IllegalArgumentException(
                "elements is a " + elements.getClass().getSimpleName() + ", expected an array of numbers or booleans");
    }
}
