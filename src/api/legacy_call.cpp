// The one path of libnd4j's entry points: fetch what is in device memory, check it, and make a Request.
#include <api/extra_params.h>
#include <api/legacy_axes.h>
#include <execution/device.h>
#include <helpers/refuse.h>
#include <helpers/shape.h>
#include <helpers/view.h>
#include <legacy/call.h>

#include <algorithm>
#include <utility>

namespace tadpole::legacy {
namespace {

void requireType(const LongType* shapeInfo, const char* name, DataType expected) {
  const DataType type = View(name, shapeInfo).type;
  if (expected != sd::INHERIT && type != expected) {
    refuse(name, " has type ", type, ", but the class's template takes ", expected);
  }
}

void requireOperands(Types types, const Call& call) {
  requireType(call.x.shapeInfo, "x", types.x);
  if (call.op.isPair()) requireType(call.y.shapeInfo, "y", types.x);
  requireType(call.z.shapeInfo, "z", types.z);
}

bool hasOneOutput(const Call& call) { return !call.allPairs && shape::length(call.z.shapeInfo) == 1; }

/// The entries of the call's list; 0 if it has none.
size_t listLength(const Call& call) {
  if (call.dims.axes == nullptr) return 0;
  if (call.dims.count < 0 || call.dims.count > LongType{2} * SD_MAX_RANK) {
    refuse("dimensionLength is ", call.dims.count, "; expected 0 to 64");
  }
  return static_cast<size_t>(call.isPermutation && call.dims.count == 0 ? shape::rank(call.x.shapeInfo)
                                                                        : call.dims.count);
}

void submit(const Context& context, const Call& call, Request& request) {
  if (!call.range) return reduce(context, request);
  if (splitsY(call)) std::swap(request.x, request.y);  // Every pair op is symmetric.
  reduceRange(context, request, *call.range);
}

/// Everything but the operands' data is in host memory here.
void run(const Context& context, const Call& call) {
  Request request{.op = call.op, .x = call.x, .y = call.y, .z = call.z, .allPairs = call.allPairs};
  std::array<Number, Slots::kMost> parameters;
  if (call.op.takes == Takes::BiasCorrection) {
    parameters[0] = call.biasCorrected;
    request.parameters = {parameters.data(), 1};
  } else {
    const Slots slots(call.op, shape::dataType(call.x.shapeInfo), shape::dataType(call.z.shapeInfo));
    request.parameters = slots.read(call.extraParams, parameters);
  }
  if (hasOneOutput(call)) return submit(context, call, request);

  const std::span<const LongType> list(call.dims.axes, listLength(call));
  if (call.isPermutation) {
    const Permuted permuted = applyPermutation(call, list);
    request.x.shapeInfo = permuted.x.data();
    request.dims = permuted.dims;
    return submit(context, call, request);
  }
  const sd::Axes dims = list.empty() ? axesOfTads(call) : sd::Axes(list);
  requireMatchingTads(call, dims);
  request.dims = dims;
  submit(context, call, request);
}

bool isOnDevice(const void* pointer) { return pointer != nullptr && device::owner(pointer) != kHost; }

/// Replaces pointers into device memory by pointers to host copies, which last as long as it does.
class Fetcher {
 public:
  explicit Fetcher(const Context& context) : context_(context) {}

  template <class T>
  void fetch(const T*& pointer, size_t bytes) {
    if (bytes == 0 || !isOnDevice(pointer)) return;
    pointer = copyBack(pointer, bytes, copies_.at(used_++).data());
  }

  void fetchShapeInfo(const LongType*& shapeInfo) {
    if (!isOnDevice(shapeInfo)) return;
    // Every descriptor has four words, and those give its length. A bad rank is refused later, from the copy.
    LongType* words = copyBack(shapeInfo, 4 * sizeof(LongType), copies_.at(used_++).data());
    if (words[0] >= 0 && words[0] <= SD_MAX_RANK) {
      copyBack(shapeInfo, shape::shapeInfoLength(words) * sizeof(LongType), words);
    }
    shapeInfo = words;
  }

  /// A pack that only repeats the dimension list is not worth a wait, and offsets never are.
  void fetchTads(Tads& tads, bool isNeeded) {
    if (isOnDevice(tads.offsets)) tads.offsets = nullptr;
    if (isNeeded) fetchShapeInfo(tads.shapeInfo);
    if (isOnDevice(tads.shapeInfo)) tads.shapeInfo = nullptr;
  }

 private:
  LongType* copyBack(const void* from, size_t bytes, LongType* to) const {
    device::copy(context_.device, to, from, bytes, context_.stream);
    return to;
  }

  const Context& context_;
  // x, y, z, extraParams, and either the list or two packs.
  std::array<shape::ShapeInfoWords, 6> copies_;
  size_t used_ = 0;
};

/// An empty x may have no data, and pinned host memory belongs to no GPU.
int deviceOf(const Call& call) {
  for (const void* data : {call.x.data, static_cast<const void*>(call.z.data)}) {
    const int owner = data == nullptr ? kHost : device::owner(data);
    if (owner != kHost) return owner;
  }
  return device::current();
}

}  // namespace

void runOnHost(Types types, const Call& call) {
  requireOperands(types, call);
  run({.skipNan = call.skipNan}, call);
}

void runOnDevice(Types types, const cudaStream_t* stream, const Call& call) {
  const Context context{
      .device = deviceOf(call), .stream = stream == nullptr ? nullptr : *stream, .skipNan = call.skipNan};
  Call fetched = call;
  Fetcher fetcher(context);
  fetcher.fetchShapeInfo(fetched.x.shapeInfo);
  fetcher.fetchShapeInfo(fetched.y.shapeInfo);
  fetcher.fetchShapeInfo(fetched.z.shapeInfo);
  requireOperands(types, fetched);
  const Slots slots(call.op, shape::dataType(fetched.x.shapeInfo), shape::dataType(fetched.z.shapeInfo));
  fetcher.fetch(fetched.extraParams, slots.bytes());
  if (!hasOneOutput(fetched)) {
    const size_t count = listLength(fetched);
    fetcher.fetch(fetched.dims.axes, count * sizeof(LongType));
    fetcher.fetchTads(fetched.xTads, count == 0);
    fetcher.fetchTads(fetched.yTads, count == 0);
  }
  run(context, fetched);
}

std::array<LongType, 6> vectorShapeInfo(DataType type, LongType length, LongType stride) {
  std::array<LongType, 6> words{};
  std::copy_n(sd::ShapeDescriptor(type, {&length, 1}, {&stride, 1}).data(), words.size(), words.begin());
  return words;
}

}  // namespace tadpole::legacy
