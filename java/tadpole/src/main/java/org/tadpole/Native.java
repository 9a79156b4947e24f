package org.tadpole;

import java.nio.Buffer;

/** The JNI entries. They trust their arguments to lie within live memory, which the public classes ensure. */
final class Native {
    static {
        NativeLoader.load();
    }

    private Native() {}

    static native String version();

    static native String instructionSet();

    /** Null past a family's last op. */
    static native String opName(int family, int opNum);

    static native int outputType(int family, int opNum, int xType, boolean companion);

    static native long bufferAddress(Buffer direct);

    /** {@link Call} describes the arguments. */
    static native long run(int kind, long[] words, int count, Object a, Object b, Object c, Object d, Object e);

    /** Returns the bits of the one result. The options are shapeInfo's, and name a type. */
    static native long reduceVector(
            int family,
            int opNum,
            int threads,
            boolean skipNan,
            Object array,
            long start,
            long length,
            long stride,
            long xOptions,
            long zOptions);

    static native long[] outputShape(long[] words, int count, boolean keepDims);

    static native long[] selectionShape(long[] words, int count, long k);

    static native void checkSegments(int device, long stream);

    /** A partial travels as its serialised bytes. A negative k means a reduction, and not top-k. */
    static native byte[] partialCreate(long[] words, int count, long k);

    static native byte[] partialUpdate(byte[] partial, long firstRow, long[] words, int count, Object array);

    static native byte[] partialMerge(byte[] partial, byte[] other);

    static native long partialRows(byte[] partial);

    static native long[] partialShapeInfo(byte[] partial, boolean ofCompanion);

    /** The arrays have the types and lengths of {@link #partialShapeInfo}. The companion may be null. */
    static native void partialFinish(byte[] partial, Object z, Object companion);

    static native int deviceCount();

    static native int owner(long address);

    static native long allocate(int device, long bytes);

    static native void release(long address);

    /** Each side is an array and a byte offset, or null and an address. */
    static native void copy(int device, Object toArray, long to, Object fromArray, long from, long bytes, long stream);

    static native long createStream(int device);

    static native void destroyStream(long stream);

    static native void synchronize(int device, long stream);
}
