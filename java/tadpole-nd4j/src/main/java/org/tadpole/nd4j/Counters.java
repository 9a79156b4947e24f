package org.tadpole.nd4j;

import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/** How many reductions Tadpole ran and how many it left to stock ND4J, under ND4J's names for the ops. */
public final class Counters {
    private static final Map<String, LongAdder> HANDLED = new ConcurrentHashMap<>();
    private static final Map<String, LongAdder> PASSED_ON = new ConcurrentHashMap<>();

    private Counters() {}

    /** A snapshot, sorted by name. */
    public static Map<String, Long> handled() {
        return snapshot(HANDLED);
    }

    /** A snapshot, sorted by name. Ops that are not Tadpole's kind of reduction are not counted. */
    public static Map<String, Long> passedOn() {
        return snapshot(PASSED_ON);
    }

    public static void reset() {
        HANDLED.clear();
        PASSED_ON.clear();
    }

    static void countHandled(String opName) {
        count(HANDLED, opName);
    }

    static void countPassedOn(String opName) {
        count(PASSED_ON, opName);
    }

    private static void count(Map<String, LongAdder> counters, String opName) {
        LongAdder counter = counters.get(opName); // computeIfAbsent can lock even where the key is present.
        (counter != null ? counter : counters.computeIfAbsent(opName, name -> new LongAdder())).increment();
    }

    private static Map<String, Long> snapshot(Map<String, LongAdder> counters) {
        Map<String, Long> counts = new TreeMap<>();
        counters.forEach((name, counter) -> counts.put(name, counter.sum()));
        return counts;
    }
}
