package org.tadpole;

/** GPU memory. Closing it frees it once the calls that use it are done; a later use throws IllegalStateException. */
public final class DeviceBuffer implements AutoCloseable {
    final Memory memory;
    private final SharedResource resource;

    private DeviceBuffer(int device, long address, long bytes) {
        resource = new SharedResource("DeviceBuffer", () -> Native.release(address));
        memory = Memory.ofAddress(address, bytes, device, resource);
    }

    /** Uninitialised memory. */
    public static DeviceBuffer allocate(int device, long bytes) {
        if (bytes < 0) {
            throw new IllegalArgumentException("bytes is " + bytes + ", expected 0 or more");
        }
        return new DeviceBuffer(device, Native.allocate(DeviceStream.checkedDevice(device), bytes), bytes);
    }

    /** A new buffer with the elements of a dense, row-major host tensor. */
    public static DeviceBuffer copyOf(int device, Tensor source) {
        DeviceBuffer buffer = allocate(device, bytesOf(source));
        try {
            buffer.write(source, DeviceStream.defaultOf(device));
            return buffer;
        } catch (RuntimeException e) {
            buffer.close();
            throw e;
        }
    }

    /** Copies a dense, row-major host tensor to the buffer's start, after the stream's work, and waits. */
    public void write(Tensor source, DeviceStream stream) {
        copy(source, stream, true);
    }

    /** Fills a dense, row-major host tensor from the buffer's start, after the stream's work, and waits. */
    public void read(Tensor target, DeviceStream stream) {
        target.requireWritable("target");
        copy(target, stream, false);
    }

    public int device() {
        return memory.device;
    }

    public long bytes() {
        return memory.bytes;
    }

    /** The device pointer, for other libraries. It is valid until the buffer is closed or unreachable. */
    public long pointer() {
        resource.acquire();
        resource.release();
        return memory.address;
    }

    @Override
    public void close() {
        resource.close();
    }

    private void copy(Tensor host, DeviceStream stream, boolean toDevice) {
        long bytes = bytesOf(host);
        if (bytes > memory.bytes) {
            throw new IndexOutOfBoundsException(host + " does not fit a buffer of " + memory.bytes + " bytes");
        }
        stream.requireDevice(device());
        Object array = host.memory.array;
        try (Leases leases = new Leases()) {
            leases.take(resource);
            leases.take(stream.lifetime);
            leases.take(host.memory.lifetime);
            if (toDevice) {
                Native.copy(device(), null, memory.address, array, host.start(), bytes, stream.handle);
            } else {
                Native.copy(device(), array, host.start(), null, memory.address, bytes, stream.handle);
            }
        }
    }

    private static long bytesOf(Tensor host) {
        if (host.device() != Tadpole.HOST || host.length() > 0 && !Layout.isDense(host.shapeInfo)) {
            throw new IllegalArgumentException("expected a dense, row-major tensor on the host, got a " + host);
        }
        return Math.multiplyExact(host.length(), host.type().size());
    }
}
