// Ragged reductions: row i of z reduces segment i of x's rows, along axis 0. See docs/ragged.md.
//
// The op is sum, mean, prod, min, max, argmin or argmax. An empty segment gives the op's empty value, or the index -1.
// Offsets and ids are int32 or int64 vectors, in the same memory as x. Each function throws as `reduce` does, except
// that a GPU finds bad offsets, bad ids and too many runs only as it runs: `checkSegments` reports those.
#pragma once

#include <engine/reduce.h>

namespace tadpole {

/// Segment i is the rows from offsets[i] up to offsets[i + 1]. An index counts from its segment's start.
SD_LIB_EXPORT void reduceSegments(const Context& context, const OpDefinition& op, Input x, Input offsets, Result z);

enum class IdOrder : uint8_t { Unsorted, Sorted };

/// Row r belongs to segment ids[r], which must be a row of z. An index is a row of x.
SD_LIB_EXPORT void reduceByIds(const Context& context, const OpDefinition& op, Input x, Input ids, IdOrder order,
                               Result z);

/// Each run of equal keys is a segment. Keys have any type. z needs at least a row for each run, and its other rows
/// are left alone. An index is a row of x. `uniqueKeys` may be absent; else it has the keys' type and z's rows, and
/// gets each run's first key. `runCount` is one int64 or int32.
SD_LIB_EXPORT void reduceByKey(const Context& context, const OpDefinition& op, Input x, Input keys, Result z,
                               Result uniqueKeys, Result runCount);

/// Waits for the context's stream. Throws std::invalid_argument if a ragged call on it since the last check met bad
/// offsets, bad ids or too many runs. Does nothing on the host, where the call itself throws.
SD_LIB_EXPORT void checkSegments(const Context& context);

}  // namespace tadpole
