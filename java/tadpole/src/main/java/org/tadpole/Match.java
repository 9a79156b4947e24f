package org.tadpole;

/** The tests of an element x against a threshold c, in the order of libnd4j's match modes. */
public enum Match {
    /** abs(x - c) is at most eps. */
    NEAR,
    /** abs(x - c) is more than eps. */
    FAR,
    LESS,
    GREATER,
    LESS_OR_EQUAL,
    GREATER_OR_EQUAL,
    ABS_LESS,
    ABS_GREATER,
    INFINITE,
    NAN,
    EQUAL,
    NOT_EQUAL,
    ABS_GREATER_OR_EQUAL,
    ABS_LESS_OR_EQUAL,
    FINITE,
    NOT_FINITE
}
