package org.tadpole;

import java.lang.ref.Reference;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Writes one call's arguments as the words that jni/call.h reads, and makes the call. A list is its length and
 * then its words.
 *
 * <pre>
 * device, threads, stream, skipNan, family, opNum, list of axes, list of (kind, bits) parameters, five operands
 * </pre>
 *
 * The first two operands are inputs. An operand is its shapeInfo as a list, empty if it is absent, and then a place and
 * a byte offset. Places 0 to 4 are the array arguments of the native call, where null means that the offset is an
 * address.
 */
final class Call {
    private static final int FIXED_WORDS = 8;
    private static final int INPUTS = 2;
    private static final int OPERANDS = 5;
    private static final int RETURNED_WORD = OPERANDS;
    private static final int REAL = 0;
    private static final int SIGNED = 1;
    private static final int UNSIGNED = 2;

    /** By type: stand-ins for z that have the result come back as the native call's return value. */
    private static final Tensor[] RETURNED = new Tensor[DataType.values().length];

    /** A stream has one report of bad ids, so one thread's check must not come between another's call and check. */
    private static final Object[] STREAM_LOCKS =
            Stream.generate(Object::new).limit(61).toArray();

    static {
        for (DataType type : DataType.values()) {
            RETURNED[type.ordinal()] = Tensor.ofAddress(0, Layout.of(type, new long[0], null));
        }
    }

    /** What the engine is asked for, in the order of jni/call.cpp, with its names for the operands. */
    enum Kind {
        REDUCE("x", "y", "z", "companion"),
        SELECT("x", "y", "indices", "values"),
        BY_OFFSETS("x", "offsets", "z"),
        BY_SORTED_IDS("x", "ids", "z"),
        BY_UNSORTED_IDS("x", "ids", "z"),
        BY_KEY("x", "keys", "z", "unique_keys", "run_count");

        private final String[] names;

        Kind(String... names) {
            this.names = names;
        }
    }

    private Call() {}

    /** The bits of a one-element result. x is on the host. */
    static long reduceToBits(Reduction reduction, Tensor x, Tensor y, DataType type) {
        boolean plain = reduction.axes.length == 0 && reduction.parameters.length == 0 && reduction.stream == null;
        if (plain && y == null && x.rank() == 1) {
            return reduceVector(reduction, x, type);
        }
        return run(Kind.REDUCE, reduction, x, y, RETURNED[type.ordinal()]);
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
        long[] words = encode(reduction, x, y);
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

    /** Absent operands are null, or left off the end. */
    static long run(Kind kind, Reduction reduction, Tensor... operands) {
        int device = operands[0].device();
        long[] words = encode(reduction, operands);
        Object[] arrays = new Object[OPERANDS];
        try (Leases leases = new Leases()) {
            if (reduction.stream != null) {
                reduction.stream.requireDevice(device);
                leases.take(reduction.stream.lifetime);
            }
            for (int i = 0; i < operands.length; i++) {
                if (operands[i] != null) {
                    check(kind.names[i], operands[i], device, i >= INPUTS);
                    leases.take(operands[i].memory.lifetime);
                    arrays[placeOf(operands, i)] = operands[i].memory.array;
                }
            }
            return Native.run(
                    kind.ordinal(), words, words.length, arrays[0], arrays[1], arrays[2], arrays[3], arrays[4]);
        }
    }

    /** As {@link #run}, into dense Java arrays wherever x is. On a GPU it waits. */
    static void runToHost(Kind kind, Reduction reduction, Tensor... operands) {
        int device = operands[0].device();
        if (device == Tadpole.HOST) {
            run(kind, reduction, operands);
            return;
        }
        DeviceStream stream = reduction.stream == null ? DeviceStream.defaultOf(device) : reduction.stream;
        Tensor[] onDevice = operands.clone();
        DeviceBuffer[] buffers = new DeviceBuffer[operands.length];
        try {
            for (int i = INPUTS; i < operands.length; i++) {
                buffers[i] = DeviceBuffer.allocate(device, operands[i].memory.bytes);
                onDevice[i] = Tensor.of(buffers[i], operands[i].type(), operands[i].shape());
            }
            if (kind == Kind.REDUCE || kind == Kind.SELECT) {
                run(kind, reduction, onDevice);
            } else {
                synchronized (STREAM_LOCKS[Math.floorMod(stream.handle, STREAM_LOCKS.length)]) {
                    run(kind, reduction, onDevice);
                    checkSegments(stream);
                }
            }
            for (int i = INPUTS; i < operands.length; i++) {
                buffers[i].read(operands[i], stream);
            }
        } finally {
            Arrays.stream(buffers).filter(Objects::nonNull).forEach(DeviceBuffer::close);
        }
    }

    static void checkSegments(DeviceStream stream) {
        try (Leases leases = new Leases()) {
            leases.take(stream.lifetime);
            Native.checkSegments(stream.device(), stream.handle);
        }
    }

    static long[] encode(Reduction reduction, Tensor... operands) {
        int count = FIXED_WORDS + reduction.axes.length + reduction.parameters.length + OPERANDS;
        for (Tensor operand : operands) {
            count += operand == null ? 0 : 2 + operand.shapeInfo.length;
        }
        long[] words = new long[count];
        words[0] = operands[0].device();
        words[1] = reduction.threads;
        words[2] = reduction.stream == null ? 0 : reduction.stream.handle;
        words[3] = reduction.skipNan ? 1 : 0;
        words[4] = reduction.allPairs ? Op.Family.ALL_PAIRS : reduction.op.family().number;
        words[5] = reduction.op.opNum();
        int next = putList(words, 6, reduction.axes);
        next = putList(words, next, reduction.parameters);
        for (int i = 0; i < operands.length; i++) {
            Tensor operand = operands[i];
            if (operand == null) {
                next++;
            } else {
                next = putList(words, next, operand.shapeInfo);
                words[next++] = operand == RETURNED[operand.type().ordinal()] ? RETURNED_WORD : placeOf(operands, i);
                words[next++] = operand.start();
            }
        }
        return words;
    }

    private static void check(String name, Tensor operand, int device, boolean isOutput) {
        if (operand.device() != device) {
            throw new IllegalArgumentException(name + " is on " + Tadpole.placeName(operand.device()) + ", but x is on "
                    + Tadpole.placeName(device));
        }
        if (isOutput) {
            operand.requireWritable(name);
        }
    }

    /**
     * Operands over one array share its first place. Pinned twice, it could be copied twice, and the engine would see
     * no overlap.
     */
    private static int placeOf(Tensor[] operands, int index) {
        int place = 0;
        while (operands[place] == null || operands[place].memory.array != operands[index].memory.array) {
            place++;
        }
        return place;
    }

    private static int putList(long[] words, int next, long[] list) {
        words[next] = list.length;
        System.arraycopy(list, 0, words, next + 1, list.length);
        return next + 1 + list.length;
    }
}
