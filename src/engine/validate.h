// The one validation step: everything that a call can be refused for is found here, before anything is written.
#pragma once

#include <engine/reduce.h>
#include <loops/job.h>

namespace tadpole {

void checkContext(const Context& context);

/// Checks descriptors, dims, types and parameters, and fills in the job. With `withData`, checks the pointers too.
void prepare(Job& job, const Context& context, const Request& request, bool withData);

}  // namespace tadpole
