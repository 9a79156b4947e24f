package org.tadpole;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The lifetime of device buffers and streams, which needs no GPU. */
class SharedResourceTest {
    @Test
    void closingDuringACallFreesOnceTheCallEnds() {
        AtomicInteger frees = new AtomicInteger();
        SharedResource resource = new SharedResource("buffer", frees::incrementAndGet);
        try (Leases call = new Leases()) {
            call.take(resource);
            resource.close();
            resource.close();
            assertEquals(0, frees.get());
            assertThrows(IllegalStateException.class, resource::acquire);
        }
        assertEquals(1, frees.get());
    }

    @Test
    @Timeout(60)
    void anUnreachableResourceIsFreed() throws InterruptedException {
        CountDownLatch freed = new CountDownLatch(1);
        new SharedResource("buffer", freed::countDown);
        do {
            System.gc();
        } while (!freed.await(50, TimeUnit.MILLISECONDS));
    }
}
