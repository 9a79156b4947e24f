package org.tadpole.nd4j;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Properties;
import org.nd4j.common.io.AbstractResource;
import org.nd4j.common.io.Resource;
import org.nd4j.linalg.factory.Environment;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.factory.Nd4jBackend;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.tadpole.Tadpole;

/**
 * ND4J's CPU backend with {@link TadpoleExecutioner} as its executioner. ND4J finds it as a service, and prefers it to
 * the stock CPU backend but not to the CUDA one.
 *
 * <p>ND4J is left with no backend if this class fails to load, so it names the stock classes only in strings.
 */
public final class TadpoleBackend extends Nd4jBackend {
    /** The system property that turns the backend off when it is "false". */
    public static final String ENABLED_PROPERTY = "tadpole.enabled";

    private static final String ND4J_VERSION = "1.0.0-M2.1";
    private static final String ND4J_METADATA = "/META-INF/maven/org.nd4j/nd4j-api/pom.properties";
    private static final String STOCK_BACKEND = "org.nd4j.linalg.cpu.nativecpu.CpuBackend";
    private static final String EXECUTIONER = "org.tadpole.nd4j.TadpoleExecutioner";
    private static final Logger LOG = LoggerFactory.getLogger(TadpoleBackend.class);

    private Nd4jBackend stock;

    /** For ND4J's service loader. */
    public TadpoleBackend() {}

    /** When it is not wanted it ranks last, which spares the user ND4J's warning about a skipped backend. */
    @Override
    public int getPriority() {
        return BACKEND_PRIORITY_CPU + (isWanted() ? 1 : -1);
    }

    @Override
    public boolean isAvailable() {
        if (!isWanted()) {
            return false;
        }
        try {
            requireKnownNd4j();
            Tadpole.instructionSet();
            return stock().isAvailable();
        } catch (IOException | RuntimeException | LinkageError e) {
            LOG.warn("Tadpole is off, and ND4J runs its own reductions: {}", e.toString());
            return false;
        }
    }

    @Override
    public Resource getConfigurationResource() {
        Resource stockProperties = stock().getConfigurationResource();
        return new AbstractResource() {
            @Override
            public String getDescription() {
                return stockProperties.getDescription() + " with Tadpole's executioner";
            }

            @Override
            public InputStream getInputStream() throws IOException {
                Properties properties = read(stockProperties.getInputStream());
                properties.setProperty("opexec", EXECUTIONER);
                ByteArrayOutputStream bytes = new ByteArrayOutputStream();
                properties.store(bytes, null);
                return new ByteArrayInputStream(bytes.toByteArray());
            }
        };
    }

    @Override
    public void logBackendInit() {
        stock().logBackendInit();
        // The system property opexec overrides this backend's choice.
        if (Nd4j.getExecutioner() instanceof TadpoleExecutioner) {
            LOG.info(
                    "Tadpole {} ({}) runs ND4J's reductions; -D{}=false turns it off",
                    Tadpole.version(),
                    Tadpole.instructionSet(),
                    ENABLED_PROPERTY);
        }
    }

    @Override
    public boolean canRun() {
        return isAvailable();
    }

    @Override
    public boolean allowsOrder() {
        return stock().allowsOrder();
    }

    @Override
    public Class<?> getNDArrayClass() {
        return stock().getNDArrayClass();
    }

    @Override
    public Environment getEnvironment() {
        return stock().getEnvironment();
    }

    @Override
    public String buildInfo() {
        return stock().buildInfo();
    }

    /** ND4J initialises nothing if it picks a backend that its property "backends" leaves out. */
    private static boolean isWanted() {
        String name = TadpoleBackend.class.getName();
        return !"false".equalsIgnoreCase(System.getProperty(ENABLED_PROPERTY))
                && System.getProperty("backends", name).contains(name);
    }

    /** Other releases route and describe ops differently. A repackaged ND4J may have lost its metadata. */
    private static void requireKnownNd4j() throws IOException {
        InputStream metadata = Nd4jBackend.class.getResourceAsStream(ND4J_METADATA);
        String version = metadata == null ? ND4J_VERSION : read(metadata).getProperty("version");
        if (!ND4J_VERSION.equals(version)) {
            throw new IllegalStateException("ND4J is " + version + ", expected " + ND4J_VERSION);
        }
    }

    private static Properties read(InputStream source) throws IOException {
        try (source) {
            Properties properties = new Properties();
            properties.load(source);
            return properties;
        }
    }

    private synchronized Nd4jBackend stock() {
        if (stock == null) {
            try {
                stock = (Nd4jBackend)
                        Class.forName(STOCK_BACKEND).getConstructor().newInstance();
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException("nd4j-native is not on the classpath", e);
            }
        }
        return stock;
    }
}
