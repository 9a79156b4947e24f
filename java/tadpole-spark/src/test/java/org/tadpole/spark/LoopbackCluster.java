package org.tadpole.spark;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.scheduler.ExternalClusterManager;
import org.apache.spark.scheduler.SchedulerBackend;
import org.apache.spark.scheduler.TaskScheduler;
import org.apache.spark.scheduler.TaskSchedulerImpl;
import org.apache.spark.scheduler.cluster.CoarseGrainedSchedulerBackend;

/**
 * Spark's cluster scheduler in this process and its executors in processes of their own, all bound to loopback. Spark's
 * local-cluster mode would need an installation, and its master and workers always serve web pages.
 */
public final class LoopbackCluster implements AutoCloseable {
    private static final String MASTER = "loopback";
    private static final String HOST = "127.0.0.1";

    final JavaSparkContext spark;
    private final List<Process> executors = new ArrayList<>();

    /** Spark finds this through META-INF/services. */
    public static final class Manager implements ExternalClusterManager {
        @Override
        public boolean canCreate(String master) {
            return master.equals(MASTER);
        }

        @Override
        public TaskScheduler createTaskScheduler(SparkContext context, String master) {
            return new TaskSchedulerImpl(context);
        }

        @Override
        public SchedulerBackend createSchedulerBackend(SparkContext context, String master, TaskScheduler scheduler) {
            return new CoarseGrainedSchedulerBackend(
                    (TaskSchedulerImpl) scheduler, context.env().rpcEnv());
        }

        @Override
        public void initialize(TaskScheduler scheduler, SchedulerBackend backend) {
            ((TaskSchedulerImpl) scheduler).initialize(backend);
        }
    }

    /** Returns once every executor, of one core, has registered. */
    LoopbackCluster(int executorCount, String memory) throws IOException, InterruptedException {
        spark = new JavaSparkContext(new SparkConf()
                .setMaster(MASTER)
                .setAppName("tadpole")
                .set("spark.driver.host", HOST)
                .set("spark.driver.bindAddress", HOST)
                .set("spark.executor.memory", memory)
                .set("spark.ui.enabled", "false"));
        for (int id = 0; id < executorCount; id++) {
            executors.add(new ProcessBuilder(commandFor(id, memory))
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start());
        }
        long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(3);
        while (spark.sc().getExecutorIds().size() < executorCount) {
            if (System.nanoTime() > deadline || !executors.stream().allMatch(Process::isAlive)) {
                close();
                throw new IllegalStateException("Spark's executors did not start");
            }
            Thread.sleep(100);
        }
    }

    @Override
    public void close() {
        spark.close();
        executors.forEach(Process::destroy);
    }

    private List<String> commandFor(int id, String memory) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(List.of("-Xmx" + memory, "-cp", System.getProperty("java.class.path")));
        command.add("org.apache.spark.executor.CoarseGrainedExecutorBackend");
        String driver =
                "spark://CoarseGrainedScheduler@" + HOST + ":" + spark.getConf().get("spark.driver.port");
        command.addAll(List.of("--driver-url", driver, "--bind-address", HOST, "--hostname", HOST));
        command.addAll(List.of(
                "--executor-id", "" + id, "--cores", "1", "--app-id", spark.sc().applicationId()));
        return command;
    }
}
