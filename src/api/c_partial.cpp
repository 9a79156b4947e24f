// The C entry points for partial results.
#include <api/c_boundary.h>
#include <engine/partial.h>

#include <array>
#include <cstring>

using namespace tadpole;
using namespace tadpole::c;

struct tadpole_partial {
  Partial value;
};

int32_t tadpole_partial_create(int32_t family, int32_t op_num, const int64_t* like, const tadpole_tensor* params,
                               const int64_t* dims, int64_t dim_count, int32_t skip_nan, tadpole_partial** partial) {
  return guarded([&] {
    tadpole_partial*& made = required("partial", partial);
    std::array<Number, 3> storage;
    const bool hasParams = params != nullptr && findOp(static_cast<Family>(family), op_num).takes != Takes::Nothing;
    made = new tadpole_partial{
        Partial(static_cast<Family>(family), op_num, wordsOf(like), listOf("dims", dims, dim_count),
                hasParams ? readParameters(*params, storage) : std::span<const Number>(), skip_nan != 0)};
  });
}

int32_t tadpole_partial_create_top_k(int64_t k, int32_t largest, const int64_t* like, const int64_t* dims,
                                     int64_t dim_count, int32_t skip_nan, tadpole_partial** partial) {
  return guarded([&] {
    tadpole_partial*& made = required("partial", partial);
    made = new tadpole_partial{
        Partial::topK(k, largest != 0, wordsOf(like), listOf("dims", dims, dim_count), skip_nan != 0)};
  });
}

int32_t tadpole_partial_update(tadpole_partial* partial, const tadpole_tensor* block, int64_t first_row,
                               int32_t threads) {
  return guarded(
      [&] { required("partial", partial).value.update(inputOf(required("block", block)), first_row, threads); });
}

int32_t tadpole_partial_merge(tadpole_partial* partial, const tadpole_partial* other) {
  return guarded([&] { required("partial", partial).value.merge(required("other", other).value); });
}

int32_t tadpole_partial_finish(const tadpole_partial* partial, const tadpole_tensor* z,
                               const tadpole_tensor* companion) {
  return guarded([&] {
    if (companion != nullptr) required("companion's shapeInfo", companion->shape_info);
    required("partial", partial)
        .value.finish(resultOf(required("z", z)), companion != nullptr ? resultOf(*companion) : Result{});
  });
}

int32_t tadpole_partial_serialize(const tadpole_partial* partial, void* bytes, int64_t* size) {
  return guarded([&] {
    const std::vector<std::byte> serialized = required("partial", partial).value.serialize();
    int64_t& room = required("size", size);
    if (bytes != nullptr) {
      if (room < std::ssize(serialized)) refuse("size is ", room, "; expected at least ", serialized.size());
      std::memcpy(bytes, serialized.data(), serialized.size());
    }
    room = std::ssize(serialized);
  });
}

int32_t tadpole_partial_deserialize(const void* bytes, int64_t size, tadpole_partial** partial) {
  return guarded([&] {
    tadpole_partial*& made = required("partial", partial);
    if (size < 0) refuse("size is ", size, "; expected 0 or more");
    made = new tadpole_partial{
        Partial::deserialize({&required("bytes", static_cast<const std::byte*>(bytes)), static_cast<size_t>(size)})};
  });
}

void tadpole_partial_free(tadpole_partial* partial) { delete partial; }
