package org.tadpole;

import java.lang.ref.Cleaner;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** A native resource that is freed once: when it is closed and no call still uses it, or when it is unreachable. */
final class SharedResource implements Lifetime {
    private static final Cleaner CLEANER = Cleaner.create();

    private final String name;
    private final Cleaner.Cleanable cleanable;
    private final AtomicBoolean closed = new AtomicBoolean();

    /** Calls in progress, plus one until it is closed. */
    private final AtomicInteger users = new AtomicInteger(1);

    /** {@code free} must not refer to the resource's owner, which would then never be unreachable. */
    SharedResource(String name, Runnable free) {
        this.name = name;
        this.cleanable = CLEANER.register(this, free);
    }

    @Override
    public void acquire() {
        if (closed.get() || users.getAndUpdate(count -> count == 0 ? 0 : count + 1) == 0) {
            throw new IllegalStateException("the " + name + " is closed");
        }
    }

    @Override
    public void release() {
        if (users.decrementAndGet() == 0) {
            cleanable.clean();
        }
    }

    void close() {
        if (closed.compareAndSet(false, true)) {
            release();
        }
    }
}
