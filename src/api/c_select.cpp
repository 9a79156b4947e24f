// The C entry points for top-k and nearest neighbours.
#include <api/c_boundary.h>
#include <engine/select.h>
#include <ops/op_table.h>
#include <system/op_enums.h>

using namespace tadpole;
using namespace tadpole::c;

int32_t tadpole_top_k(const tadpole_context* context, int32_t largest, const tadpole_tensor* x, const int64_t* dims,
                      int64_t dim_count, const tadpole_tensor* values, const tadpole_tensor* indices) {
  return guarded([&] {
    select(contextOf(context),
           {.op = findOp(Family::IndexReduce, largest != 0 ? sd::indexreduce::IndexMax : sd::indexreduce::IndexMin),
            .x = inputOf(required("x", x)),
            .dims = listOf("dims", dims, dim_count),
            .values = resultOf(required("values", values)),
            .indices = resultOf(required("indices", indices))});
  });
}

int32_t tadpole_nearest(const tadpole_context* context, int32_t op_num, const tadpole_tensor* x,
                        const tadpole_tensor* y, const int64_t* dims, int64_t dim_count, const tadpole_tensor* values,
                        const tadpole_tensor* indices) {
  return guarded([&] {
    select(contextOf(context), {.op = findOp(Family::Reduce3, op_num),
                                .x = inputOf(required("x", x)),
                                .y = inputOf(required("y", y)),
                                .dims = listOf("dims", dims, dim_count),
                                .values = resultOf(required("values", values)),
                                .indices = resultOf(required("indices", indices))});
  });
}
