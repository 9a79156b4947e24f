package org.tadpole;

/** A CUDA stream. Closing one destroys it only if {@link #create} made it; a later use throws either way. */
public final class DeviceStream implements AutoCloseable {
    final long handle;
    final SharedResource lifetime;
    private final int device;

    private DeviceStream(int device, long handle, Runnable destroy) {
        this.device = checkedDevice(device);
        this.handle = handle;
        this.lifetime = new SharedResource("DeviceStream", destroy);
    }

    public static DeviceStream create(int device) {
        long handle = Native.createStream(checkedDevice(device));
        return new DeviceStream(device, handle, () -> Native.destroyStream(handle));
    }

    /** Another library's {@code cudaStream_t}, which the caller keeps alive. */
    public static DeviceStream wrap(int device, long handle) {
        return new DeviceStream(device, handle, () -> {});
    }

    /** CUDA's default stream, which a reduction uses unless it is given another. */
    public static DeviceStream defaultOf(int device) {
        return wrap(device, 0);
    }

    public int device() {
        return device;
    }

    /** The {@code cudaStream_t}, for other libraries. It is valid until the stream is closed or unreachable. */
    public long handle() {
        lifetime.acquire();
        lifetime.release();
        return handle;
    }

    /** Waits for the stream's work. */
    public void synchronize() {
        try (Leases leases = new Leases()) {
            leases.take(lifetime);
            Native.synchronize(device, handle);
        }
    }

    @Override
    public void close() {
        lifetime.close();
    }

    void requireDevice(int expected) {
        if (device != expected) {
            throw new IllegalArgumentException(
                    "the stream is on GPU " + device + ", but the data is on " + Tadpole.placeName(expected));
        }
    }

    static int checkedDevice(int device) {
        if (device < 0) {
            throw new IllegalArgumentException("device is " + device + ", expected a GPU's number");
        }
        return device;
    }
}
