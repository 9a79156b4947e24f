// A checked call, as the loops receive it.
#pragma once

#include <execution/context.h>
#include <helpers/plan.h>
#include <ops/recipe.h>

#include <string>

namespace tadpole {

struct Source {
  const char* data;
  /// Loops may read any byte in this span, between elements too, and none outside it.
  const char* begin;
  const char* end;
};

struct Sink {
  char* data;  ///< Null for a companion that was not asked for.
  folds::Target target;
};

struct Job {
  Plan plan;
  folds::Recipe recipe;
  Source x;
  Source y;  ///< x again, for ops with one operand.
  Sink z;
  Sink companion;
  int elementBytes;
};

namespace cpu {
void run(Job& job, const Context& context);
std::string explain(Job& job);
}  // namespace cpu

namespace gpu {
void run(Job& job, const Context& context);
std::string explain(Job& job, const Context& context);
/// Refuses a device that is not there.
void checkDevice(int device);
/// Refuses memory that the device cannot reach.
void checkReachable(int device, const char* name, const void* data);
}  // namespace gpu

}  // namespace tadpole
