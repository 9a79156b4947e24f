package org.tadpole;

/** There is no GPU, or a CUDA call failed. */
public final class DeviceException extends RuntimeException {
    private static final long serialVersionUID = 1;

    DeviceException(String message) {
        super(message);
    }
}
