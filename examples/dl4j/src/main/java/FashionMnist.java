import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.zip.GZIPInputStream;
import org.deeplearning4j.datasets.iterator.ExistingDataSetIterator;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.ActivationLayer;
import org.deeplearning4j.nn.conf.layers.BatchNormalization;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.evaluation.classification.Evaluation;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.api.preprocessor.NormalizerStandardize;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;

/**
 * Normalises Fashion-MNIST, trains a small convolutional network with batch normalisation, and evaluates it. The
 * arguments are the folder of the data set's four .gz files and the number of training steps.
 */
public final class FashionMnist {
    private static final int SIDE = 28;
    private static final int CLASSES = 10;
    private static final int BATCH = 125;

    private FashionMnist() {}

    public static void main(String[] arguments) throws IOException {
        Path folder = Path.of(arguments[0]);
        int steps = Integer.parseInt(arguments[1]);
        List<DataSet> training = read(folder, "train");
        List<DataSet> test = read(folder, "t10k");

        NormalizerStandardize normalizer = new NormalizerStandardize();
        normalizer.fit(new ExistingDataSetIterator(training));
        training.forEach(normalizer::transform);
        test.forEach(normalizer::transform);

        MultiLayerNetwork network = createNetwork();
        long start = System.nanoTime();
        for (int step = 0; step < steps; step++) {
            network.fit(training.get(step % training.size()));
        }
        double millisecondsPerStep = (System.nanoTime() - start) / 1e6 / steps;

        Evaluation evaluation = new Evaluation(CLASSES);
        test.forEach(batch -> evaluation.eval(batch.getLabels(), network.output(batch.getFeatures())));
        System.out.printf(Locale.ROOT, "step_ms %.1f%naccuracy %.4f%n", millisecondsPerStep, evaluation.accuracy());
    }

    private static MultiLayerNetwork createNetwork() {
        NeuralNetConfiguration.ListBuilder layers = new NeuralNetConfiguration.Builder()
                .seed(1)
                .updater(new Adam(2e-3))
                .activation(Activation.IDENTITY)
                .list();
        for (int channels : new int[] {16, 32}) {
            layers.layer(new ConvolutionLayer.Builder(3, 3)
                            .stride(2, 2)
                            .nOut(channels)
                            .build())
                    .layer(new BatchNormalization.Builder().build())
                    .layer(new ActivationLayer(Activation.RELU));
        }
        layers.layer(new OutputLayer.Builder()
                        .nOut(CLASSES)
                        .activation(Activation.SOFTMAX)
                        .build())
                .setInputType(InputType.convolutionalFlat(SIDE, SIDE, 1));
        MultiLayerNetwork network = new MultiLayerNetwork(layers.build());
        network.init();
        return network;
    }

    private static List<DataSet> read(Path folder, String part) throws IOException {
        byte[] pixels = readIdx(folder.resolve(part + "-images-idx3-ubyte.gz"));
        byte[] labels = readIdx(folder.resolve(part + "-labels-idx1-ubyte.gz"));
        List<DataSet> batches = new ArrayList<>();
        for (int first = 0; first + BATCH <= labels.length; first += BATCH) {
            float[] features = new float[BATCH * SIDE * SIDE];
            for (int i = 0; i < features.length; i++) {
                features[i] = Byte.toUnsignedInt(pixels[first * SIDE * SIDE + i]);
            }
            float[] oneHot = new float[BATCH * CLASSES];
            for (int i = 0; i < BATCH; i++) {
                oneHot[i * CLASSES + labels[first + i]] = 1;
            }
            batches.add(new DataSet(
                    Nd4j.createFromArray(features).reshape(BATCH, -1),
                    Nd4j.createFromArray(oneHot).reshape(BATCH, -1)));
        }
        return batches;
    }

    /** An IDX file starts with a word whose low byte is the rank, and a word for each extent. */
    private static byte[] readIdx(Path file) throws IOException {
        try (DataInputStream input = new DataInputStream(new GZIPInputStream(Files.newInputStream(file)))) {
            int length = 1;
            for (int rank = input.readInt() & 0xff; rank > 0; rank--) {
                length = Math.multiplyExact(length, input.readInt());
            }
            byte[] bytes = new byte[length];
            input.readFully(bytes);
            return bytes;
        }
    }
}
