package org.tadpole;

import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;

/** What one native call uses, kept open and reachable until it returns. */
final class Leases implements AutoCloseable {
    /** Null until needed: calls on Java arrays take nothing. */
    private List<Lifetime> taken;

    void take(Lifetime lifetime) {
        if (lifetime == Lifetime.UNMANAGED) {
            return;
        }
        if (taken == null) {
            taken = new ArrayList<>(5);
        }
        lifetime.acquire();
        taken.add(lifetime);
    }

    @Override
    public void close() {
        if (taken != null) {
            taken.forEach(Lifetime::release);
            Reference.reachabilityFence(taken);
        }
    }
}
