#include <api/c_boundary.h>
#include <api/convert.h>
#include <helpers/view.h>
#include <ops/op_table.h>

#include <algorithm>
#include <array>
#include <cstdio>

namespace tadpole::c {

namespace {

/// A fixed buffer, so that running out of memory can be reported too.
thread_local char lastError[2048];

int32_t record(tadpole_status status, const char* message) {
  std::snprintf(lastError, sizeof(lastError), "%s", message);
  return status;
}

/// A request together with the parameters that it points to.
class Call {
 public:
  SD_INLINE Call(int32_t family, int32_t opNum, const tadpole_tensor* x, const tadpole_tensor* y,
                 const tadpole_tensor* params, const int64_t* dims, int64_t dimCount, const tadpole_tensor* z)
      : request{.op = findOp(static_cast<Family>(family), opNum),
                .x = inputOf(required("x", x)),
                .y = y != nullptr ? inputOf(*y) : Input{},
                .dims = listOf("dims", dims, dimCount),
                .z = resultOf(required("z", z)),
                .allPairs = family == TADPOLE_REDUCE3_ALL_PAIRS} {
    if (params != nullptr && request.op.takes != Takes::Nothing)
      request.parameters = readParameters(*params, parameters_);
  }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() = default;

  Request request;

 private:
  std::array<Number, 3> parameters_;
};

void write(const std::vector<LongType>& shapeInfo, const char* name, int64_t* to) {
  std::ranges::copy(shapeInfo, &required(name, to));
}

}  // namespace

std::span<const Number> readParameters(const tadpole_tensor& params, std::span<Number, 3> storage) {
  const View view("params", wordsOf(params.shape_info));
  view.checkData(params.data);
  const auto count = std::min<size_t>(view.length, storage.size());
  for (size_t i = 0; i < count; ++i) {
    const LongType offset = shape::getIndexOffset(static_cast<LongType>(i), wordsOf(params.shape_info));
    loadNumbers(view.type, static_cast<const char*>(params.data) + offset * view.elementBytes, storage.subspan(i, 1));
  }
  return {storage.data(), count};
}

int32_t recordError() noexcept {
  try {
    throw;
  } catch (const std::invalid_argument& error) {
    return record(TADPOLE_BAD_ARGUMENT, error.what());
  } catch (const DeviceError& error) {
    return record(TADPOLE_DEVICE_ERROR, error.what());
  } catch (const OutOfDeviceMemory& error) {
    return record(TADPOLE_OUT_OF_MEMORY, error.what());
  } catch (const std::bad_alloc&) {
    return record(TADPOLE_OUT_OF_MEMORY, "out of host memory");
  } catch (const std::exception& error) {
    return record(TADPOLE_FAILED, error.what());
  }
}

}  // namespace tadpole::c

using namespace tadpole;
using namespace tadpole::c;

int32_t tadpole_reduce(const tadpole_context* context, int32_t family, int32_t op_num, const tadpole_tensor* x,
                       const tadpole_tensor* y, const tadpole_tensor* params, const int64_t* dims, int64_t dim_count,
                       const tadpole_tensor* z) {
  return guarded([&] { reduce(contextOf(context), Call(family, op_num, x, y, params, dims, dim_count, z).request); });
}

int32_t tadpole_reduce_with_companion(const tadpole_context* context, int32_t family, int32_t op_num,
                                      const tadpole_tensor* x, const tadpole_tensor* params, const int64_t* dims,
                                      int64_t dim_count, const tadpole_tensor* z, const tadpole_tensor* companion) {
  return guarded([&] {
    Call call(family, op_num, x, nullptr, params, dims, dim_count, z);
    call.request.companion = resultOf(required("companion", companion));
    required("companion's shapeInfo", companion->shape_info);
    reduce(contextOf(context), call.request);
  });
}

const char* tadpole_explain(const tadpole_context* context, int32_t family, int32_t op_num, const tadpole_tensor* x,
                            const tadpole_tensor* y, const tadpole_tensor* params, const int64_t* dims,
                            int64_t dim_count, const tadpole_tensor* z) {
  thread_local char text[4096];  // No destructor, so that exit handlers may call too.
  const int32_t status = guarded([&] {
    const std::string plan =
        explain(contextOf(context), Call(family, op_num, x, y, params, dims, dim_count, z).request);
    text[plan.copy(text, sizeof(text) - 1)] = 0;
  });
  return status == TADPOLE_OK ? text : nullptr;
}

const char* tadpole_last_error(void) { return lastError; }

int32_t tadpole_make_shape_info(int32_t type, int32_t rank, const int64_t* extents, const int64_t* strides,
                                int64_t* shape_info) {
  return guarded([&] {
    if (rank < 0 || rank > SD_MAX_RANK) refuse("rank is ", rank, "; expected 0 to ", SD_MAX_RANK);
    const auto dataType = static_cast<DataType>(type);
    const auto shape = listOf("extents", extents, rank);
    write(strides == nullptr ? shape::makeDenseShapeInfo(dataType, shape)
                             : shape::makeShapeInfo(dataType, shape, listOf("strides", strides, rank)),
          "shape_info", shape_info);
  });
}

int32_t tadpole_output_shape_info(int32_t family, int32_t op_num, const int64_t* x_shape_info,
                                  const int64_t* y_shape_info, const int64_t* dims, int64_t dim_count,
                                  int32_t keep_dims, int64_t* z_shape_info) {
  return guarded([&] {
    const Request request{.op = findOp(static_cast<Family>(family), op_num),
                          .x = {nullptr, wordsOf(x_shape_info)},
                          .y = {nullptr, wordsOf(y_shape_info)},
                          .dims = listOf("dims", dims, dim_count),
                          .allPairs = family == TADPOLE_REDUCE3_ALL_PAIRS};
    const std::vector<LongType> extents = outputShape(request, keep_dims != 0);
    write(shape::makeDenseShapeInfo(outputType(request.op, shape::dataType(request.x.shapeInfo)), extents),
          "z_shape_info", z_shape_info);
  });
}

int32_t tadpole_read_shape_info(const int64_t* shape_info, int32_t* type, int64_t* length) {
  return guarded([&] {
    const View view("shape_info", wordsOf(shape_info));
    if (type != nullptr) *type = view.type;
    if (length != nullptr) *length = view.length;
  });
}

int32_t tadpole_type_size(int32_t type) { return sizeOf(static_cast<DataType>(type)); }

int32_t tadpole_op_count(int32_t family) {
  return family < 0 || family >= kFamilyCount ? 0 : static_cast<int32_t>(opsOf(static_cast<Family>(family)).size());
}

const char* tadpole_op_name(int32_t family, int32_t op_num) {
  const char* name = nullptr;
  guarded([&] { name = findOp(static_cast<Family>(family), op_num).name; });
  return name;
}

int32_t tadpole_find_op(const char* name, int32_t* family, int32_t* op_num) {
  return guarded([&] {
    const std::string_view wanted = &required("name", name);
    required("family", family);
    required("op_num", op_num);
    for (int32_t number = 0; number < kFamilyCount; ++number) {
      const auto ops = opsOf(static_cast<Family>(number));
      const auto found = std::ranges::find(ops, wanted, &OpDefinition::name);
      if (found == ops.end()) continue;
      *family = number;
      *op_num = static_cast<int32_t>(found - ops.begin());
      return;
    }
    refuse("name is \"", wanted, "\"; expected an op's name, such as \"argmax\"");
  });
}

const char* tadpole_version(void) { return TADPOLE_VERSION; }

int32_t tadpole_device_count(void) { return device::count(); }

const char* tadpole_instruction_set(void) {
  const char* name = nullptr;
  guarded([&] { name = instructionSet(); });
  return name;
}

int32_t tadpole_use_instruction_set(const char* name) {
  return guarded([&] { useInstructionSet(&required("name", name)); });
}
