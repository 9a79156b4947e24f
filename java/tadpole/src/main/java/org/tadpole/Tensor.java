package org.tadpole;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.LongStream;

/**
 * An immutable view of memory: a type, extents and strides. Nothing is copied, so writes to the memory show through.
 *
 * <p>The factories give a dense, row-major view, or a vector of everything where no shape is passed. A buffer is viewed
 * from its position to its limit. A view that reaches outside its memory throws {@link IndexOutOfBoundsException}.
 */
public final class Tensor {
    final Memory memory;
    final long[] shapeInfo;
    private final DataType type;

    /** Of the first element, in elements from the start of the memory. */
    private final long offset;

    private Tensor(Memory memory, long offset, DataType type, long[] shapeInfo) {
        this.memory = memory;
        this.offset = offset;
        this.type = type;
        this.shapeInfo = shapeInfo;
        boolean bounded = length() > 0 && memory.bytes != Memory.UNKNOWN_SIZE;
        if (bounded && !Layout.fits(shapeInfo, offset, capacity(memory, type))) {
            throw new IndexOutOfBoundsException(
                    this + " reaches outside its memory of " + capacity(memory, type) + " elements");
        }
    }

    public static Tensor of(float[] data, long... shape) {
        return ofArray(data, data.length, DataType.FLOAT32, shape);
    }

    public static Tensor of(double[] data, long... shape) {
        return ofArray(data, data.length, DataType.FLOAT64, shape);
    }

    public static Tensor of(boolean[] data, long... shape) {
        return ofArray(data, data.length, DataType.BOOL, shape);
    }

    public static Tensor of(byte[] data, long... shape) {
        return ofArray(data, data.length, DataType.INT8, shape);
    }

    public static Tensor of(short[] data, long... shape) {
        return ofArray(data, data.length, DataType.INT16, shape);
    }

    public static Tensor of(int[] data, long... shape) {
        return ofArray(data, data.length, DataType.INT32, shape);
    }

    public static Tensor of(long[] data, long... shape) {
        return ofArray(data, data.length, DataType.INT64, shape);
    }

    /** The buffer must be direct and, for types wider than a byte, in native order. */
    public static Tensor of(ByteBuffer buffer, DataType type, long... shape) {
        ByteBuffer slice = buffer.slice();
        ByteOrder order = type.size() == 1 ? ByteOrder.nativeOrder() : buffer.order();
        return dense(Memory.ofSlice(slice, Byte.BYTES, order, () -> slice.get(0)), type, shape);
    }

    public static Tensor of(FloatBuffer buffer, long... shape) {
        FloatBuffer slice = buffer.slice();
        return dense(Memory.ofSlice(slice, Float.BYTES, slice.order(), () -> slice.get(0)), DataType.FLOAT32, shape);
    }

    public static Tensor of(DoubleBuffer buffer, long... shape) {
        DoubleBuffer slice = buffer.slice();
        return dense(Memory.ofSlice(slice, Double.BYTES, slice.order(), () -> slice.get(0)), DataType.FLOAT64, shape);
    }

    public static Tensor of(IntBuffer buffer, long... shape) {
        IntBuffer slice = buffer.slice();
        return dense(Memory.ofSlice(slice, Integer.BYTES, slice.order(), () -> slice.get(0)), DataType.INT32, shape);
    }

    public static Tensor of(LongBuffer buffer, long... shape) {
        LongBuffer slice = buffer.slice();
        return dense(Memory.ofSlice(slice, Long.BYTES, slice.order(), () -> slice.get(0)), DataType.INT64, shape);
    }

    public static Tensor of(DeviceBuffer buffer, DataType type, long... shape) {
        return dense(buffer.memory, type, shape);
    }

    /**
     * Host memory that a libnd4j shapeInfo describes, such as an ND4J array's. Its size is unknown, so nothing checks
     * the bounds, and the caller keeps it alive.
     */
    public static Tensor ofAddress(long address, long[] shapeInfo) {
        return foreign(Tadpole.HOST, address, shapeInfo);
    }

    /** As {@link #ofAddress}, for another library's GPU memory. The pointer tells which GPU. */
    public static Tensor ofDevicePointer(long pointer, long[] shapeInfo) {
        int device = Native.owner(pointer);
        if (device == Tadpole.HOST) {
            throw new IllegalArgumentException("pointer 0x" + Long.toHexString(pointer) + " is not in GPU memory");
        }
        return foreign(device, pointer, shapeInfo);
    }

    /** A dense tensor of zeros in a new Java array. No shape gives a scalar. */
    public static Tensor allocate(DataType type, long... shape) {
        long[] shapeInfo = Layout.of(type, shape, null);
        long length = Layout.length(shapeInfo);
        if (length > Integer.MAX_VALUE) {
            throw new IllegalArgumentException("shape " + Arrays.toString(shape) + " is too large for a Java array");
        }
        Memory memory = Memory.ofArray(Elements.newArray(type, (int) length), length * type.size());
        return new Tensor(memory, 0, type, shapeInfo);
    }

    /** Another view of the same memory. The offset, from this view's first element, and the strides count elements. */
    public Tensor view(long offset, long[] shape, long[] strides) {
        return new Tensor(memory, this.offset + offset, type, Layout.of(type, shape, Objects.requireNonNull(strides)));
    }

    /** The same bits read as another type of the same size, such as FLOAT16 in a {@code short[]}. */
    public Tensor as(DataType other) {
        if (other.size() != type.size()) {
            throw new IllegalArgumentException(type + " cannot be read as " + other + ", which has another size");
        }
        if (memory.array instanceof boolean[] && other != DataType.BOOL) {
            throw new IllegalArgumentException("a boolean[] holds only BOOL, not " + other);
        }
        return new Tensor(memory, offset, other, Layout.retyped(shapeInfo, other));
    }

    public DataType type() {
        return type;
    }

    public int rank() {
        return Layout.rank(shapeInfo);
    }

    public long[] shape() {
        return Layout.shape(shapeInfo);
    }

    public long[] strides() {
        return Layout.strides(shapeInfo);
    }

    /** The number of elements. */
    public long length() {
        return Layout.length(shapeInfo);
    }

    /** {@link Tadpole#HOST}, or the GPU that holds the memory. */
    public int device() {
        return memory.device;
    }

    /** The element at a row-major position, for a tensor over a Java array. */
    public double getDouble(long position) {
        return Elements.toDouble(type, bitsAt(position));
    }

    /** As {@link #getDouble}, exactly, for integers and bools. UINT64 keeps its bits. */
    public long getLong(long position) {
        return Elements.toLong(type, bitsAt(position));
    }

    /** A copy of the elements in row-major order, for a tensor over a Java array. */
    public double[] toDoubleArray() {
        return LongStream.range(0, length()).mapToDouble(this::getDouble).toArray();
    }

    /** As {@link #toDoubleArray}, exactly, for integers and bools. */
    public long[] toLongArray() {
        return LongStream.range(0, length()).map(this::getLong).toArray();
    }

    @Override
    public String toString() {
        return type + " tensor of shape " + Arrays.toString(shape()) + ", strides " + Arrays.toString(strides())
                + " and offset " + offset + " on " + Tadpole.placeName(device());
    }

    /** Where the first element is: an address, or a byte offset into the Java array. */
    long start() {
        return memory.address + offset * type.size();
    }

    /** A copy of the first rows of a tensor that {@link #allocate} made. */
    Tensor firstRows(long rows) {
        long[] shape = shape();
        shape[0] = rows;
        Tensor copy = allocate(type, shape);
        System.arraycopy(memory.array, 0, copy.memory.array, 0, (int) copy.length());
        return copy;
    }

    void requireWritable(String name) {
        if (memory.readOnly) {
            throw new IllegalArgumentException(name + " is over a read-only buffer");
        }
    }

    private long bitsAt(long position) {
        if (memory.array == null) {
            throw new IllegalStateException(this + " is not over a Java array: read it through its buffer");
        }
        if (position < 0 || position >= length()) {
            throw new IndexOutOfBoundsException("position " + position + " is outside " + this);
        }
        return Elements.bitsAt(memory.array, (int) (offset + Layout.offsetOf(shapeInfo, position)));
    }

    private static long capacity(Memory memory, DataType type) {
        return memory.bytes >> Integer.numberOfTrailingZeros(type.size());
    }

    private static Tensor ofArray(Object array, long length, DataType type, long[] shape) {
        return dense(Memory.ofArray(array, length * type.size()), type, shape);
    }

    static Tensor dense(Memory memory, DataType type, long[] shape) {
        long[] extents = shape.length == 0 ? new long[] {capacity(memory, type)} : shape;
        return new Tensor(memory, 0, type, Layout.of(type, extents, null));
    }

    private static Tensor foreign(int device, long address, long[] shapeInfo) {
        long[] copy = Layout.copyOf(shapeInfo);
        Memory memory = Memory.ofAddress(address, Memory.UNKNOWN_SIZE, device, Lifetime.UNMANAGED);
        return new Tensor(memory, 0, Layout.type(copy), copy);
    }
}
