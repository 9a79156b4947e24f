package org.tadpole;

import java.lang.ref.Reference;
import java.math.BigInteger;

/**
 * Writes one reduction's arguments as the words that jni/call.cpp reads, and makes the call. A list is its length and
 * then its words.
 *
 * <pre>
 * device, threads, stream, skipNan, family, opNum, list of axes, list of (kind, bits) parameters, x, y, z, companion
 * </pre>
 *
 * An operand is its shapeInfo as a list, empty if it is absent, and then a place and a byte offset. Places 0 to 3 are
 * the array arguments of the native call, where null means that the offset is an address.
 */
final class Call {
    private static final int FIXED_WORDS = 8;
    private static final int RETURNED_WORD = 4;
    private static final int REAL = 0;
    private static final int SIGNED = 1;
    private static final int UNSIGNED = 2;

    /** By type: stand-ins for z that have the result come back as the native call's return value. */
    private static final Tensor[] RETURNED = new Tensor[DataType.values().length];

    static {
        for (DataType type : DataType.values()) {
            RETURNED[type.ordinal()] = Tensor.ofAddress(0, Layout.of(type, new long[0], null));
        }
    }

    private Call() {}

    /** y and the companion may be null. */
    static void reduce(Reduction reduction, Tensor x, Tensor y, Tensor z, Tensor companion) {
        z.requireWritable("z");
        if (companion != null) {
            companion.requireWritable("companion");
        }
        run(reduction, x, y, z, companion);
    }

    /** The bits of a one-element result. x is on the host. */
    static long reduceToBits(Reduction reduction, Tensor x, Tensor y, DataType type) {
        boolean plain = reduction.axes.length == 0 && reduction.parameters.length == 0 && reduction.stream == null;
        if (plain && y == null && x.rank() == 1) {
            return reduceVector(reduction, x, type);
        }
        return run(reduction, x, y, RETURNED[type.ordinal()], null);
    }

    /** The commonest small call needs no array of words, which halves the cost of reaching the engine. */
    private static long reduceVector(Reduction reduction, Tensor x, DataType type) {
        Lifetime lifetime = x.memory.lifetime;
        lifetime.acquire();
        try {
            return Native.reduceVector(
                    reduction.op.family().number,
                    reduction.op.opNum(),
                    reduction.threads,
                    reduction.skipNan,
                    x.memory.array,
                    x.start(),
                    x.shapeInfo[1],
                    x.shapeInfo[2],
                    x.type().optionBits,
                    type.optionBits);
        } finally {
            lifetime.release();
            Reference.reachabilityFence(lifetime);
        }
    }

    static long[] outputShape(Reduction reduction, Tensor x, Tensor y) {
        long[] words = encode(reduction, x, y, null, null);
        return Native.outputShape(words, words.length, reduction.keepDims);
    }

    /** Integers stay integers, so that a 64-bit threshold is exact. */
    static long[] encodeParameters(Number... values) {
        long[] words = new long[2 * values.length];
        for (int i = 0; i < values.length; i++) {
            int kind = kindOf(values[i]);
            words[2 * i] = kind;
            words[2 * i + 1] = kind == REAL ? Double.doubleToLongBits(values[i].doubleValue()) : values[i].longValue();
        }
        return words;
    }

    private static int kindOf(Number value) {
        if (value instanceof BigInteger) {
            BigInteger integer = (BigInteger) value;
            boolean unsigned = integer.signum() > 0 && integer.bitLength() == Long.SIZE;
            return unsigned ? UNSIGNED : integer.bitLength() < Long.SIZE ? SIGNED : REAL;
        }
        boolean integer = value instanceof Long || value instanceof Integer;
        return integer || value instanceof Short || value instanceof Byte ? SIGNED : REAL;
    }

    private static long run(Reduction reduction, Tensor x, Tensor y, Tensor z, Tensor companion) {
        long[] words = encode(reduction, x, y, z, companion);
        try (Leases leases = new Leases()) {
            if (reduction.stream != null) {
                reduction.stream.requireDevice(x.device());
                leases.take(reduction.stream.lifetime);
            }
            Object a = use(leases, "x", x, x);
            Object b = use(leases, "y", y, x);
            Object c = use(leases, "z", z, x);
            Object d = use(leases, "companion", companion, x);
            return Native.reduce(
                    words,
                    words.length,
                    a,
                    b == a ? null : b,
                    c == a || c == b ? null : c,
                    d == a || d == b || d == c ? null : d);
        }
    }

    /** Holds an operand for the call, and returns its Java array if it has one. */
    private static Object use(Leases leases, String name, Tensor operand, Tensor x) {
        if (operand == null) {
            return null;
        }
        if (operand.device() != x.device()) {
            throw new IllegalArgumentException(name + " is on " + Tadpole.placeName(operand.device()) + ", but x is on "
                    + Tadpole.placeName(x.device()));
        }
        leases.take(operand.memory.lifetime);
        return operand.memory.array;
    }

    private static long[] encode(Reduction reduction, Tensor x, Tensor y, Tensor z, Tensor companion) {
        int listWords = reduction.axes.length + reduction.parameters.length;
        long[] words = new long[FIXED_WORDS + listWords + wordsOf(x) + wordsOf(y) + wordsOf(z) + wordsOf(companion)];
        words[0] = x.device();
        words[1] = reduction.threads;
        words[2] = reduction.stream == null ? 0 : reduction.stream.handle;
        words[3] = reduction.skipNan ? 1 : 0;
        words[4] = reduction.allPairs ? Op.Family.ALL_PAIRS : reduction.op.family().number;
        words[5] = reduction.op.opNum();
        int next = putList(words, 6, reduction.axes);
        next = putList(words, next, reduction.parameters);

        // Operands over one array share its first place. Pinned twice, it could be copied twice, and the engine would
        // see no overlap.
        next = putOperand(words, next, x, 0);
        next = putOperand(words, next, y, sharesArray(y, x) ? 0 : 1);
        boolean returned = z != null && z == RETURNED[z.type().ordinal()];
        next = putOperand(words, next, z, returned ? RETURNED_WORD : sharesArray(z, x) ? 0 : sharesArray(z, y) ? 1 : 2);
        int place = sharesArray(companion, x) ? 0 : sharesArray(companion, y) ? 1 : sharesArray(companion, z) ? 2 : 3;
        putOperand(words, next, companion, place);
        return words;
    }

    private static boolean sharesArray(Tensor a, Tensor b) {
        return a != null && b != null && a.memory.array == b.memory.array;
    }

    private static int wordsOf(Tensor operand) {
        return operand == null ? 1 : 3 + operand.shapeInfo.length;
    }

    private static int putList(long[] words, int next, long[] list) {
        words[next] = list.length;
        System.arraycopy(list, 0, words, next + 1, list.length);
        return next + 1 + list.length;
    }

    private static int putOperand(long[] words, int next, Tensor operand, int place) {
        if (operand == null) {
            return next + 1;
        }
        int end = putList(words, next, operand.shapeInfo);
        words[end] = place;
        words[end + 1] = operand.start();
        return end + 2;
    }
}
