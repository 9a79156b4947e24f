// Calls tadpole_reduce with arguments that were packed beforehand, so that Python pays for passing one, not nine.
#include <tadpole.h>

/// Mirrors `_Arguments` in library.py.
struct Arguments {
  const tadpole_context* context;
  int32_t family;
  int32_t opNum;
  const tadpole_tensor* x;
  const tadpole_tensor* y;
  const tadpole_tensor* params;
  const int64_t* dims;
  int64_t dimCount;
  const tadpole_tensor* z;
};

extern "C" int32_t bench_reduce(const Arguments* a) {
  return tadpole_reduce(a->context, a->family, a->opNum, a->x, a->y, a->params, a->dims, a->dimCount, a->z);
}

extern "C" int32_t bench_repeat(const Arguments* a, int32_t calls) {
  int32_t status = TADPOLE_OK;
  for (int32_t i = 0; i < calls && status == TADPOLE_OK; ++i) status = bench_reduce(a);
  return status;
}

extern "C" const char* bench_explain(const Arguments* a) {
  return tadpole_explain(a->context, a->family, a->opNum, a->x, a->y, a->params, a->dims, a->dimCount, a->z);
}
