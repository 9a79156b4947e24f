package org.tadpole;

import java.nio.Buffer;
import java.nio.ByteOrder;

/** The bytes under a tensor: a Java array, or native memory at an address. */
final class Memory {
    static final long UNKNOWN_SIZE = -1;

    /** Null for native memory. */
    final Object array;

    /** 0 for a Java array. */
    final long address;

    final long bytes;
    final int device;
    final boolean readOnly;
    final Lifetime lifetime;

    private Memory(Object array, long address, long bytes, int device, boolean readOnly, Lifetime lifetime) {
        this.array = array;
        this.address = address;
        this.bytes = bytes;
        this.device = device;
        this.readOnly = readOnly;
        this.lifetime = lifetime;
    }

    static Memory ofArray(Object array, long bytes) {
        return new Memory(array, 0, bytes, Tadpole.HOST, false, Lifetime.UNMANAGED);
    }

    static Memory ofAddress(long address, long bytes, int device, Lifetime lifetime) {
        return new Memory(null, address, bytes, device, false, lifetime);
    }

    /**
     * {@code readFirst} reads the slice's first element. It keeps the slice reachable, and throws once the buffer
     * belongs to a closed arena.
     */
    static Memory ofSlice(Buffer slice, int elementSize, ByteOrder order, Lifetime readFirst) {
        if (!slice.isDirect()) {
            throw new IllegalArgumentException("the buffer is not direct: pass its array instead");
        }
        if (order != ByteOrder.nativeOrder()) {
            throw new IllegalArgumentException("the buffer is " + order + ", expected ByteOrder.nativeOrder()");
        }
        long bytes = (long) slice.capacity() * elementSize;
        Lifetime lifetime = bytes == 0 ? Lifetime.UNMANAGED : readFirst;
        return new Memory(null, Native.bufferAddress(slice), bytes, Tadpole.HOST, slice.isReadOnly(), lifetime);
    }
}
