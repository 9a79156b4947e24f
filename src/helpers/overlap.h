// Whether views share memory. Views that interleave in one buffer, such as two columns of a matrix, do not.
#pragma once

#include <helpers/view.h>

namespace tadpole {

/// Refuses an output in which two elements have one address.
void checkDistinctElements(const View& output);

/// Refuses an output that shares a byte with another operand.
void checkApart(const View& output, const void* outputData, const View& other, const void* otherData);

}  // namespace tadpole
