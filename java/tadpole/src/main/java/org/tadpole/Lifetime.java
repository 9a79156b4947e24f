package org.tadpole;

/** Keeps native memory or a stream alive between {@link #acquire} and {@link #release}. */
@FunctionalInterface
interface Lifetime {
    /** For what the JVM or the caller looks after. */
    Lifetime UNMANAGED = () -> {};

    /** @throws IllegalStateException if it has been closed */
    void acquire();

    default void release() {}
}
