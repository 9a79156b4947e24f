package org.tadpole;

/** Facts about the native library. Each method loads it, and throws a {@link LinkageError} where that fails. */
public final class Tadpole {
    /** The device number of host memory. */
    public static final int HOST = -1;

    private Tadpole() {}

    /** "major.minor.patch". */
    public static String version() {
        return Native.version();
    }

    /** What host calls run on: "avx512", "avx2" or "baseline". */
    public static String instructionSet() {
        return Native.instructionSet();
    }

    /** How many GPUs can be used: 0 without one, without a driver, or in a build without CUDA. */
    public static int deviceCount() {
        return Native.deviceCount();
    }

    static String placeName(int device) {
        return device == HOST ? "the host" : "GPU " + device;
    }
}
