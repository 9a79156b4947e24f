package org.tadpole.benchmarks;

import java.util.function.Supplier;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.memory.conf.WorkspaceConfiguration;
import org.nd4j.linalg.factory.Nd4j;

/** Makes each call in one cycle of a workspace, as a training loop does, so that results cost no fresh pages. */
final class InWorkspace {
    private final MemoryWorkspace workspace = Nd4j.getWorkspaceManager()
            .getWorkspaceForCurrentThread(
                    WorkspaceConfiguration.builder().initialSize(64 << 20).build(), "results");

    <T> T call(Supplier<T> call) {
        workspace.notifyScopeEntered();
        try {
            return call.get();
        } finally {
            workspace.close();
        }
    }
}
