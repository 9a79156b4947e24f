package org.tadpole;

import java.util.IdentityHashMap;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;

/** Tests that run on the host, and in a subclass marked {@link Gpu} on GPU 0. */
abstract class PlacedTest {
    private final Map<Tensor, DeviceBuffer> buffers = new IdentityHashMap<>();

    final boolean onGpu() {
        return getClass().isAnnotationPresent(Gpu.class);
    }

    /** A dense host tensor, or its copy on the GPU. */
    final Tensor placed(Tensor host) {
        if (!onGpu()) {
            return host;
        }
        DeviceBuffer buffer = DeviceBuffer.copyOf(0, host);
        Tensor copy = Tensor.of(buffer, host.type(), host.shape());
        buffers.put(copy, buffer);
        return copy;
    }

    /** What a tensor from {@link #placed} holds now. */
    final double[] valuesOf(Tensor tensor) {
        if (!onGpu()) {
            return tensor.toDoubleArray();
        }
        Tensor host = Tensor.allocate(tensor.type(), tensor.shape());
        buffers.get(tensor).read(host, DeviceStream.defaultOf(0));
        return host.toDoubleArray();
    }

    @AfterEach
    final void closeBuffers() {
        buffers.values().forEach(DeviceBuffer::close);
    }
}
