package org.tadpole;

import java.lang.reflect.Array;

/** Moves single elements between Java arrays, their bits (the low bytes of a long) and Java numbers. */
final class Elements {
    private Elements() {}

    static Object newArray(DataType type, int length) {
        switch (type) {
            case FLOAT32:
                return new float[length];
            case FLOAT64:
                return new double[length];
            case BOOL:
                return new boolean[length];
            default:
                Class<?>[] bySize = {byte.class, short.class, int.class, long.class};
                return Array.newInstance(bySize[Integer.numberOfTrailingZeros(type.size())], length);
        }
    }

    static long bitsAt(Object array, int index) {
        if (array instanceof float[]) {
            return Float.floatToRawIntBits(((float[]) array)[index]);
        } else if (array instanceof double[]) {
            return Double.doubleToRawLongBits(((double[]) array)[index]);
        } else if (array instanceof long[]) {
            return ((long[]) array)[index];
        } else if (array instanceof boolean[]) {
            return ((boolean[]) array)[index] ? 1 : 0;
        }
        return Array.getLong(array, index);
    }

    static double toDouble(DataType type, long bits) {
        switch (type) {
            case FLOAT32:
                return Float.intBitsToFloat((int) bits);
            case FLOAT64:
                return Double.longBitsToDouble(bits);
            case BFLOAT16:
                return Float.intBitsToFloat((int) bits << 16);
            case FLOAT16:
                return halfToDouble((int) bits);
            case UINT64:
                // Halving keeps the lowest bit, so that the one rounding goes the right way.
                return bits >= 0 ? bits : 2.0 * (bits >>> 1 | bits & 1);
            default:
                return toLong(type, bits);
        }
    }

    static long toLong(DataType type, long bits) {
        int unused = Long.SIZE - Byte.SIZE * type.size();
        switch (type) {
            case BOOL:
                return (byte) bits == 0 ? 0 : 1;
            case INT8:
            case INT16:
            case INT32:
            case INT64:
                return bits << unused >> unused;
            case UINT8:
            case UINT16:
            case UINT32:
            case UINT64:
                return bits << unused >>> unused;
            default:
                throw new IllegalArgumentException(type + " values are not integers: read them as double");
        }
    }

    private static double halfToDouble(int bits) {
        int exponent = bits >> 10 & 0x1f;
        int fraction = bits & 0x3ff;
        double magnitude;
        if (exponent == 0x1f) {
            magnitude = fraction == 0 ? Double.POSITIVE_INFINITY : Double.NaN;
        } else {
            magnitude = exponent == 0 ? Math.scalb(fraction, -24) : Math.scalb(0x400 | fraction, exponent - 25);
        }
        return (bits & 0x8000) == 0 ? magnitude : -magnitude;
    }
}
