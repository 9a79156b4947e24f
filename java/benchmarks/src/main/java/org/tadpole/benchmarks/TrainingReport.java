package org.tadpole.benchmarks;

import java.io.IOException;
import java.util.Locale;
import java.util.Map;

/** Runs the DL4J example, from its source, on each contestant. */
final class TrainingReport {
    private static final String PROGRAM = "examples/dl4j/src/main/java/FashionMnist.java";

    /** One epoch. */
    private static final String STEPS = "480";

    /** Rounding differences grow during training, so two right runs part by a few test images in a thousand. */
    private static final double ACCURACY_SPREAD = 0.01;

    private TrainingReport() {}

    static void print(String data) throws IOException, InterruptedException {
        Compare.printHeader("ND4J", "Accuracy", "Reductions", "Time in them, ms", "Training step, ms");
        double stockAccuracy = 0;
        for (Contestant contestant : Contestant.values()) {
            String executioner = contestant == Contestant.TADPOLE ? "$Tadpole" : "$Stock";
            Map<String, Double> figures =
                    contestant.run("-Dopexec=" + TimedExecutioner.class.getName() + executioner, PROGRAM, data, STEPS);
            double accuracy = figures.get("accuracy");
            Compare.printRow(
                    contestant.title,
                    String.format(Locale.ROOT, "%.4f", accuracy),
                    figures.get("reductions"),
                    figures.get("reduction_ms"),
                    figures.get("step_ms"));
            if (contestant != Contestant.TADPOLE) {
                stockAccuracy = accuracy;
            } else if (Math.abs(accuracy - stockAccuracy) > ACCURACY_SPREAD) {
                throw new IllegalStateException("the accuracies differ by more than " + ACCURACY_SPREAD);
            }
        }
    }
}
