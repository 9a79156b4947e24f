#include <engine/reduce.h>
#include <engine/validate.h>

namespace tadpole {

void reduce(const Context& context, const Request& request) {
  checkContext(context);
  Job job;
  prepare(job, context, request, true);
  if (job.plan.outputs == 0) return;
  (context.device == kHost ? cpu::run : gpu::run)(job, context);
}

std::string explain(const Context& context, const Request& request) {
  checkContext(context);
  Job job;
  prepare(job, context, request, false);
  if (job.plan.outputs == 0) return "nothing: the output is empty";
  const std::string axes = toString(job.plan);
  return (context.device == kHost ? cpu::explain(job) : gpu::explain(job, context)) + "; " + axes;
}

}  // namespace tadpole
