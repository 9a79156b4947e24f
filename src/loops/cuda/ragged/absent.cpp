// Stands in for the ragged kernels in a build without CUDA, where checking the device throws.
#include <loops/ragged_job.h>

namespace tadpole::gpu {

void run(RaggedJob& /*job*/, const Context& context) { checkDevice(context.device); }
void checkSegments(const Context& context) { checkDevice(context.device); }

}  // namespace tadpole::gpu
