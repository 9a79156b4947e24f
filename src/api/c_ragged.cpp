// The C entries of ragged reductions and strided arrays.
#include <api/c_boundary.h>
#include <engine/ragged.h>
#include <engine/strided_array.h>
#include <ops/op_table.h>

using namespace tadpole;
using namespace tadpole::c;

int32_t tadpole_reduce_segments(const tadpole_context* context, int32_t family, int32_t op_num, const tadpole_tensor* x,
                                const tadpole_tensor* offsets, const tadpole_tensor* z) {
  return guarded([&] {
    reduceSegments(contextOf(context), findOp(static_cast<Family>(family), op_num), inputOf(required("x", x)),
                   inputOf(required("offsets", offsets)), resultOf(required("z", z)));
  });
}

int32_t tadpole_reduce_by_ids(const tadpole_context* context, int32_t family, int32_t op_num, const tadpole_tensor* x,
                              const tadpole_tensor* ids, int32_t sorted, const tadpole_tensor* z) {
  return guarded([&] {
    reduceByIds(contextOf(context), findOp(static_cast<Family>(family), op_num), inputOf(required("x", x)),
                inputOf(required("ids", ids)), sorted != 0 ? IdOrder::Sorted : IdOrder::Unsorted,
                resultOf(required("z", z)));
  });
}

int32_t tadpole_reduce_by_key(const tadpole_context* context, int32_t family, int32_t op_num, const tadpole_tensor* x,
                              const tadpole_tensor* keys, const tadpole_tensor* z, const tadpole_tensor* unique_keys,
                              const tadpole_tensor* run_count) {
  return guarded([&] {
    if (unique_keys != nullptr) required("unique_keys's shapeInfo", unique_keys->shape_info);
    reduceByKey(contextOf(context), findOp(static_cast<Family>(family), op_num), inputOf(required("x", x)),
                inputOf(required("keys", keys)), resultOf(required("z", z)),
                unique_keys != nullptr ? resultOf(*unique_keys) : Result{}, resultOf(required("run_count", run_count)));
  });
}

int32_t tadpole_check_segments(const tadpole_context* context) {
  return guarded([&] { checkSegments(contextOf(context)); });
}

int32_t tadpole_array_sum(const tadpole_context* context, int32_t type, const void* a, void* out, int64_t count,
                          int64_t byte_stride, int64_t type_length) {
  return guarded([&] {
    arraySum(contextOf(context), {static_cast<DataType>(type), count, type_length}, a, byte_stride, out);
  });
}

int32_t tadpole_array_inner(const tadpole_context* context, int32_t type, const void* a, const void* b, void* out,
                            int64_t count, int64_t a_byte_stride, int64_t b_byte_stride, int64_t type_length) {
  return guarded([&] {
    arrayInner(contextOf(context), {static_cast<DataType>(type), count, type_length}, a, a_byte_stride, b,
               b_byte_stride, out);
  });
}
