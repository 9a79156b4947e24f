package org.tadpole;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Loads the jar's native library from a private temporary folder, which is gone again afterwards. */
final class NativeLoader {
    private static final String LIBRARY = "libtadpole_jni.so";
    private static final List<String> FILES = List.of(LIBRARY, "libgomp.so.1");

    private NativeLoader() {}

    static String resourceOf(String file) {
        return System.getProperty("os.name") + "-" + System.getProperty("os.arch") + "/" + file;
    }

    // Newer JDKs list System.load as restricted.
    @SuppressWarnings("restricted")
    static void load() {
        try {
            Path folder = Files.createTempDirectory("tadpole").toAbsolutePath();
            try {
                for (String file : FILES) {
                    extract(resourceOf(file), folder.resolve(file));
                }
                System.load(folder.resolve(LIBRARY).toString());
            } finally {
                FILES.forEach(file -> new File(folder.toFile(), file).delete());
                folder.toFile().delete();
            }
        } catch (IOException e) {
            throw new UnsatisfiedLinkError("Tadpole cannot unpack its native library under java.io.tmpdir: " + e);
        }
    }

    private static void extract(String resource, Path target) throws IOException {
        try (InputStream bytes = NativeLoader.class.getResourceAsStream(resource)) {
            if (bytes == null) {
                throw new UnsatisfiedLinkError("This Tadpole jar was built for another platform: it lacks " + resource);
            }
            Files.copy(bytes, target);
        }
    }
}
