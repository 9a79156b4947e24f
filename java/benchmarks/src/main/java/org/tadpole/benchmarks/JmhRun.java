package org.tadpole.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.nd4j.linalg.cpu.nativecpu.ops.NativeOpExecutioner;
import org.nd4j.linalg.factory.Nd4j;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;

/**
 * One contestant's JMH run, which prints each benchmark's median iteration in microseconds. The ND4J benchmarks share
 * this JVM, as a program's calls would: a fork for each would spend most of its time loading ND4J and compiling.
 */
public final class JmhRun {
    private JmhRun() {}

    /** The argument is a regular expression for the workloads' names. */
    public static void main(String[] arguments) throws IOException, RunnerException {
        requireTheRightNd4j();
        // These come first, since they also warm up the code that all of ND4J's calls share.
        run(options(TinyBenchmark.class, 300).param("name", TinyBenchmark.CALLS));
        String[] names = Workload.all().keySet().stream()
                .filter(name -> name.matches(arguments[0]))
                .toArray(String[]::new);
        if (names.length > 0) {
            ChainedOptionsBuilder workloads =
                    options(WorkloadBenchmark.class, 200).param("name", names);
            run(contestant() == Contestant.TADPOLE ? workloads : workloads.exclude("plain$"));
        }
        if (contestant() == Contestant.TADPOLE) {
            run(options(PlainBenchmark.class, 300).forks(1));
        }
    }

    static Contestant contestant() {
        return Contestant.valueOf(System.getProperty("contestant"));
    }

    static String references() {
        return System.getProperty("references");
    }

    private static void requireTheRightNd4j() throws IOException {
        boolean stock = Nd4j.getExecutioner().getClass() == NativeOpExecutioner.class;
        boolean avx2 = Files.readString(Path.of("/proc/self/maps")).contains("avx2/libnd4jcpu.so");
        if (stock == (contestant() == Contestant.TADPOLE) || avx2 == (contestant() == Contestant.STOCK)) {
            throw new IllegalStateException("ND4J did not load as " + contestant());
        }
    }

    private static ChainedOptionsBuilder options(Class<?> benchmarks, int millisecondsPerIteration) {
        return new OptionsBuilder()
                .include(benchmarks.getName())
                .mode(Mode.AverageTime)
                .timeUnit(TimeUnit.MICROSECONDS)
                .forks(0)
                .warmupIterations(3)
                .warmupTime(TimeValue.milliseconds(millisecondsPerIteration))
                .measurementIterations(5)
                .measurementTime(TimeValue.milliseconds(millisecondsPerIteration))
                .shouldFailOnError(true);
    }

    private static void run(ChainedOptionsBuilder options) throws RunnerException {
        for (RunResult result : new Runner(options.build()).run()) {
            String method = result.getPrimaryResult().getLabel();
            double median = result.getPrimaryResult().getStatistics().getPercentile(50);
            String name = result.getParams().getParam("name");
            System.out.println((name == null ? method : name + "/" + method) + " " + median);
        }
    }
}
