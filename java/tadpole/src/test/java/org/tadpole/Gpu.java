package org.tadpole;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledIf;

/** Marks a test class that is skipped without a GPU, unless TADPOLE_REQUIRE_GPU=1 is in the environment. */
@Retention(RetentionPolicy.RUNTIME)
@Tag("gpu")
@EnabledIf(value = "org.tadpole.Gpu$Condition#holds", disabledReason = "there is no GPU")
@interface Gpu {
    final class Condition {
        private Condition() {}

        static boolean holds() {
            return Tadpole.deviceCount() > 0 || "1".equals(System.getenv("TADPOLE_REQUIRE_GPU"));
        }
    }
}
