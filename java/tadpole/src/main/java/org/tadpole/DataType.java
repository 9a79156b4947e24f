package org.tadpole;

/** The 13 element types. A type that Java lacks is stored in the signed integer type of its size. */
public enum DataType {
    // In libnd4j's order of decoding: the first type whose bits a shapeInfo has is its type.
    FLOAT32(5, 4, 0x2000),
    FLOAT64(6, 8, 0x4000),
    FLOAT16(3, 2, 0x1000),
    BFLOAT16(17, 2, 0x800),
    BOOL(1, 1, 0x80000),
    UINT8(11, 1, 0x808000),
    UINT16(12, 2, 0x810000),
    UINT32(13, 4, 0x820000),
    UINT64(14, 8, 0x840000),
    INT8(7, 1, 0x8000),
    INT16(8, 2, 0x10000),
    INT32(9, 4, 0x20000),
    INT64(10, 8, 0x40000);

    private static final DataType[] ALL = values();

    final int number;
    final long optionBits;
    private final int size;

    DataType(int number, int size, long optionBits) {
        this.number = number;
        this.size = size;
        this.optionBits = optionBits;
    }

    /** Bytes of one element. */
    public int size() {
        return size;
    }

    public boolean isFloating() {
        return compareTo(BFLOAT16) <= 0;
    }

    static DataType ofNumber(int number) {
        for (DataType type : ALL) {
            if (type.number == number) {
                return type;
            }
        }
        throw new IllegalArgumentException("type number " + number + " is none of the 13 types");
    }

    static DataType ofOptions(long options) {
        for (DataType type : ALL) {
            if ((options & type.optionBits) == type.optionBits) {
                return type;
            }
        }
        throw new IllegalArgumentException("shapeInfo's options word " + options + " names none of the 13 types");
    }
}
