#include "fuzz/calls.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <tuple>

#include "oracle/oracle.h"

namespace tadpole::test {
namespace {

using Outputs = std::initializer_list<const Argument*>;
using PartialPointer = std::unique_ptr<tadpole_partial, decltype(&tadpole_partial_free)>;

int32_t statusOf(const char* text) { return text != nullptr ? TADPOLE_OK : TADPOLE_BAD_ARGUMENT; }

Longs with(Longs extents, int64_t last) {
  extents.push_back(last);
  return extents;
}

Longs withRows(Longs extents, int64_t rows) {
  if (!extents.empty()) extents[0] = rows;
  return extents;
}

/// The operand x and the axes to reduce it along are drawn first, and each kind of call adds what suits them.
class Calls : Scene {
 public:
  Calls(std::span<const uint8_t> bytes, Tally& tally) : Scene(bytes, tally) {}

  void run() {
    (this->*choices.pick({&Calls::reduce, &Calls::reduce, &Calls::allPairs, &Calls::reduceWithCompanion, &Calls::topK,
                          &Calls::nearest, &Calls::segments, &Calls::byIds, &Calls::byKey, &Calls::stridedArrays,
                          &Calls::partials, &Calls::descriptors}))();
  }

 private:
  int64_t extent() {
    const int kind = choices.below(64);
    if (kind == 63) return choices.wild();
    if (kind >= 60) return (int64_t{256} << choices.below(10)) + choices.below(3) - 1;
    return kind >= 48 ? choices.byte() : kind == 47 ? 0 : 1 + kind % 6;
  }

  Longs drawExtents() {
    const bool isDeep = choices.oneIn(32);
    Longs extents(isDeep ? choices.below(35) : choices.pick({2, 1, 3, 2, 1, 3, 2, 4, 5, 0}));
    for (int64_t& each : extents) each = isDeep && !choices.oneIn(4) ? 1 : extent();
    return extents;
  }

  Longs drawDims() {
    if (extents_.empty() || choices.oneIn(16)) return choices.oneIn(2) ? Longs{INT32_MAX} : Longs{};
    Longs dims(1 + choices.below(std::ssize(extents_)));
    for (int64_t& dim : dims) dim = choices.below(2 * std::ssize(extents_)) - std::ssize(extents_);
    return dims;
  }

  /// The extents that are reduced, or those that are kept.
  Longs extentsWhere(bool reduced) const {
    Longs some;
    for (int64_t axis = 0; axis < std::ssize(extents_); ++axis) {
      if (isReduced(axis, std::ssize(extents_), dims_) == reduced) some.push_back(extents_[axis]);
    }
    return some;
  }

  static int64_t wrappedProduct(const Longs& extents) {
    uint64_t count = 1;
    for (const int64_t each : extents) count *= each;
    return static_cast<int64_t>(count);
  }

  Op opWhere(bool (*suits)(const Op&)) {
    static const std::vector<Op> kAll = allOps();
    std::vector<Op> ops;
    std::ranges::copy_if(kAll, std::back_inserter(ops), suits);
    return choices.pick(choices.errs() ? kAll : ops);
  }
  Op pairOp() {
    return opWhere([](const Op& op) { return op.isPair(); });
  }
  Op raggedOp() {
    if (choices.errs()) return opWhere([](const Op&) { return true; });
    return opNamed(choices.pick({"sum", "mean", "prod", "min", "max", "argmin", "argmax"}));
  }
  int32_t family(const Op& op) { return choices.mostly(op.family); }
  int32_t number(const Op& op) { return choices.mostly(op.number); }

  const tadpole_context* context() {
    // No machine has the other devices, so no GPU sees these host pointers.
    context_ = {choices.errs() ? choices.pick({-2, 1000, INT32_MIN, INT32_MAX}) : -1, choices.mostly(choices.below(4)),
                nullptr, choices.below(2)};
    return choices.oneIn(4) ? nullptr : &context_;
  }

  const tadpole_tensor* params() {
    if (choices.oneIn(16)) return nullptr;
    const Type type = choices.oneIn(2) ? choices.pick(kTypes) : kFloat64;
    const Values values{choices.mostly<Real>(choices.below(5)), choices.mostly(Real{0}),
                        choices.mostly<Real>(choices.below(16))};
    return input(type, {choices.mostly(3)}, choices.oneIn(8) ? Values{} : values).get();
  }

  /// The list may be null and its count negative, but the count is never more than the list has.
  std::pair<const int64_t*, int64_t> dims() {
    passedDims_ = dims_;
    for (int64_t& dim : passedDims_) dim = choices.mostly(dim);
    return {choices.mostly(passedDims_.data()), std::min(choices.mostly(std::ssize(dims_)), std::ssize(dims_))};
  }

  const Argument& resultOf(const Op& op, Longs extents) {
    if (choices.oneIn(8)) extents.insert(extents.begin() + choices.below(std::ssize(extents) + 1), 1);
    return output(choices.pick(outputTypes(op, type_)), extents);
  }
  Type indexType() { return choices.pick({kInt64, kInt32}); }

  void reduceInto(const Op& op, const Argument& x, const Argument* y, const Argument& z) {
    const auto list = dims();
    const auto* yTensor = y != nullptr ? y->get() : nullptr;
    const std::tuple arguments{context(), family(op), number(op),  x.get(), yTensor,
                               params(),  list.first, list.second, z.get()};
    check("tadpole_explain", {}, [&] { return statusOf(std::apply(tadpole_explain, arguments)); });
    check("tadpole_reduce", {&z}, [&] { return std::apply(tadpole_reduce, arguments); });
  }

  void reduce() {
    const Op op = opWhere([](const Op&) { return true; });
    const Argument* x = &input(type_, extents_);
    const Argument* y = nullptr;
    if (op.isPair() != choices.errs()) {
      const Longs tad = extentsWhere(true);
      y = &input(type_, choices.pick({extents_, tad, Longs{wrappedProduct(tad)}}));
      if (choices.oneIn(4)) std::swap(x, y);
    }
    reduceInto(op, *x, y, resultOf(op, extentsWhere(false)));
  }

  /// An operand with x's TADs and any number of them, which it returns too.
  std::pair<const Argument*, int64_t> otherTads() {
    Longs extents = extents_;
    Longs kept;
    for (int64_t axis = 0; axis < std::ssize(extents); ++axis) {
      if (!isReduced(axis, std::ssize(extents), dims_)) kept.push_back(extents[axis] = extent());
    }
    return {&input(type_, extents), wrappedProduct(kept)};
  }

  /// Whether all pairs would be accepted, and take long. A view too large to have data is refused unless it is empty.
  static bool takesLong(const Argument& x, const Argument& y) {
    const auto mayRun = [](const Argument& each) {
      return each.buffer != nullptr || std::ranges::count(each.view.extents, 0) > 0;
    };
    return mayRun(x) && mayRun(y) && x.bulk * y.bulk > 16 * kMostElements;
  }

  void allPairs() {
    const Op op = pairOp().overAllPairs();
    const Argument& x = input(type_, extents_);
    const auto [y, tads] = otherTads();
    if (!takesLong(x, *y)) reduceInto(op, x, y, resultOf(op, {wrappedProduct(extentsWhere(false)), tads}));
  }

  void reduceWithCompanion() {
    const Op op = opNamed(choices.pick({"argmax", "argmin", "argamax", "argamin", "variance", "stddev", "sum"}));
    const Argument& x = input(type_, extents_);
    const Argument& z = resultOf(op, extentsWhere(false));
    const Argument& companion = resultOf(op.family == TADPOLE_INDEX_REDUCE ? opNamed("max") : op, extentsWhere(false));
    const auto list = dims();
    call("tadpole_reduce_with_companion", {&z, &companion}, tadpole_reduce_with_companion,
         {context(), family(op), number(op), x.get(), params(), list.first, list.second, z.get(), companion.get()});
  }

  int64_t drawK(int64_t candidates) { return choices.oneIn(8) ? candidates : std::min(extent(), candidates); }

  void topK() {
    const Argument& x = input(type_, extents_);
    const Longs shape = with(extentsWhere(false), choices.mostly(drawK(wrappedProduct(extentsWhere(true)))));
    const Argument& values = resultOf(opNamed("max"), shape);
    const Argument& indices = output(indexType(), shape);
    const auto list = dims();
    call("tadpole_top_k", {&values, &indices}, tadpole_top_k,
         {context(), choices.below(3), x.get(), list.first, list.second, values.get(), indices.get()});
  }

  void nearest() {
    const Op op = pairOp();
    const Argument& x = input(type_, extents_);
    const auto [y, tads] = otherTads();
    if (takesLong(x, *y)) return;
    const Longs shape{wrappedProduct(extentsWhere(false)), choices.mostly(drawK(tads))};
    const Argument& values = resultOf(op, shape);
    const Argument& indices = output(indexType(), shape);
    const auto list = dims();
    call("tadpole_nearest", {&values, &indices}, tadpole_nearest,
         {context(), number(op), x.get(), y->get(), list.first, list.second, values.get(), indices.get()});
  }

  int64_t rows() const { return extents_.empty() ? 1 : extents_[0]; }

  /// A vector of numbers from 0 to `highest`, but for a wrong one now and then.
  const Argument& listOf(const Type& type, int64_t length, Real highest, bool sorted) {
    const int64_t count = std::clamp<int64_t>(length, 1, kMostElements);
    Values cuts(1 + choices.below(16));
    for (Real& cut : cuts) cut = std::floor(highest * choices.byte() / 255);
    if (sorted) std::ranges::sort(cuts);
    const bool isEven = choices.oneIn(4);
    Values values(count);
    for (int64_t i = 0; i < count; ++i) {
      values[i] = isEven ? std::floor(highest * i / count) : cuts[sorted ? i * cuts.size() / count : i % cuts.size()];
    }
    if (choices.oneIn(16)) values[choices.byte() * count / 256] = choices.wild();
    return input(choices.errs() ? choices.pick(kTypes) : type, {length}, values);
  }

  void segments() {
    const Op op = raggedOp();
    const int64_t count = std::min(extent(), INT64_MAX - 1);
    const Argument& x = input(type_, extents_);
    const Argument& offsets = listOf(indexType(), count + 1, rows(), true);
    const Argument& z = resultOf(op, withRows(extents_, count));
    call("tadpole_reduce_segments", {&z}, tadpole_reduce_segments,
         {context(), family(op), number(op), x.get(), offsets.get(), z.get()});
    call("tadpole_check_segments", {}, tadpole_check_segments, {context()});
  }

  void byIds() {
    const Op op = raggedOp();
    const int64_t count = extent();
    const int32_t sorted = choices.below(2);
    const Argument& x = input(type_, extents_);
    const Argument& ids = listOf(indexType(), rows(), std::max<Real>(count, 1) - 1, (sorted != 0) != choices.errs());
    const Argument& z = resultOf(op, withRows(extents_, count));
    call("tadpole_reduce_by_ids", {&z}, tadpole_reduce_by_ids,
         {context(), family(op), number(op), x.get(), ids.get(), sorted, z.get()});
  }

  void byKey() {
    const Op op = raggedOp();
    const Type keyType = choices.pick(kTypes);
    const int64_t room = choices.oneIn(2) ? extent() : rows();
    const Argument& x = input(type_, extents_);
    const Argument& keys = choices.oneIn(4) ? input(keyType, {rows()}) : listOf(keyType, rows(), 100, true);
    const Argument& z = resultOf(op, withRows(extents_, room));
    const Argument& unique = output(keyType, {room});
    const Argument& runs = output(indexType(), Longs(choices.below(3), 1));
    call("tadpole_reduce_by_key", {&z, &unique, &runs}, tadpole_reduce_by_key,
         {context(), family(op), number(op), x.get(), keys.get(), z.get(), choices.oneIn(4) ? nullptr : unique.get(),
          runs.get()});
  }

  void stridedArrays() {
    const Type type = choices.errs() ? type_ : choices.pick({kFloat32, kFloat64});
    const int32_t code = choices.errs() ? choices.pick({0, -1, 2, 18, INT32_MAX}) : type.code;
    const int64_t count = extent();
    const int64_t components = extent();
    const auto array = [&] {
      const int64_t byteStride = choices.mostly<int64_t>((choices.below(16) - 3) * type.size);
      return std::pair{exactly(type, {{count, components}, {byteStride / type.size, 1}}).tensor.data, byteStride};
    };
    const auto a = array();
    const auto b = array();
    const Argument& sums = exactly(type, {{components}, {1}});
    const Argument& inner = exactly(type, {{1}, {1}});
    call("tadpole_array_sum", {&sums}, tadpole_array_sum,
         {context(), code, a.first, sums.tensor.data, count, a.second, components});
    call("tadpole_array_inner", {&inner}, tadpole_array_inner,
         {context(), code, a.first, b.first, inner.tensor.data, count, a.second, b.second, components});
  }

  /// Makes a partial, of top-k if there is a k, and gives it a few blocks.
  PartialPointer partialOf(const Op& op, std::optional<int64_t> k, const tadpole_tensor* parameters, uint64_t& row) {
    const int64_t* like = input(type_, extents_).tensor.shape_info;
    const auto list = dims();
    tadpole_partial* made = nullptr;
    if (k) {
      call("tadpole_partial_create_top_k", {}, tadpole_partial_create_top_k,
           {*k, op.number % 2, like, list.first, list.second, choices.mostly(0), choices.mostly(&made)});
    } else {
      call("tadpole_partial_create", {}, tadpole_partial_create,
           {family(op), number(op), like, parameters, list.first, list.second, choices.mostly(0),
            choices.mostly(&made)});
    }
    PartialPointer partial(made, tadpole_partial_free);
    for (int left = choices.pick({1, 2, 0}); left > 0; --left) {
      const int64_t count = extent();
      const Argument& block = input(type_, withRows(extents_, count));
      call("tadpole_partial_update", {}, tadpole_partial_update,
           {made, block.get(), choices.mostly(static_cast<int64_t>(row)), choices.mostly(choices.below(3))});
      row += count;
    }
    return partial;
  }

  /// Through its bytes, some of which may change or go missing on the way.
  PartialPointer transported(const tadpole_partial* partial) {
    int64_t size = 0;
    call("tadpole_partial_serialize", {}, tadpole_partial_serialize, {partial, nullptr, choices.mostly(&size)});
    Longs words(std::max<int64_t>(size / 8 - (choices.errs() ? choices.below(4) : 0), 0));
    size = 8 * std::ssize(words);
    call("tadpole_partial_serialize", {}, tadpole_partial_serialize, {partial, words.data(), &size});
    while (!words.empty() && choices.oneIn(3))
      words[choices.below(std::min<size_t>(words.size(), 40))] = choices.wild();
    size = 8 * std::ssize(words);
    tadpole_partial* made = nullptr;
    call("tadpole_partial_deserialize", {}, tadpole_partial_deserialize,
         {words.data(), std::min(size, choices.mostly(size)), choices.mostly(&made)});
    return {made, tadpole_partial_free};
  }

  void partials() {
    if (!dims_.empty() && dims_[0] != INT32_MAX && !choices.errs()) dims_.push_back(0);
    const std::optional<int64_t> k = choices.oneIn(3) ? std::optional(extent()) : std::nullopt;
    const Op op =
        k ? opNamed(choices.pick({"argmax", "argmin"})) : opWhere([](const Op& each) { return !each.isPair(); });
    const tadpole_tensor* parameters = params();
    uint64_t row = choices.mostly(0);
    PartialPointer first = partialOf(op, k, parameters, row);
    PartialPointer second = partialOf(op, k, parameters, row);
    if (choices.oneIn(2)) second = transported(second.get());
    if (choices.oneIn(2)) std::swap(first, second);
    call("tadpole_partial_merge", {}, tadpole_partial_merge,
         {first.get(), choices.errs() ? first.get() : second.get()});

    const Longs shape = k ? with(extentsWhere(false), *k) : extentsWhere(false);
    const Argument& z = resultOf(op, shape);
    const Argument& companion = resultOf(op.family == TADPOLE_INDEX_REDUCE ? opNamed("max") : op, shape);
    call("tadpole_partial_finish", {&z, &companion}, tadpole_partial_finish,
         {first.get(), z.get(), k.has_value() != choices.oneIn(8) ? companion.get() : nullptr});
  }

  void descriptors() {
    const auto rank = static_cast<int32_t>(extents_.size());
    Longs strides(rank);
    for (int64_t& stride : strides) stride = choices.oneIn(4) ? choices.wild() : extent();
    const Argument& words = exactly(kInt64, {{rank == 0 ? 6 : 2 * rank + 4}, {1}});
    const Argument& room = exactly(kInt64, {{TADPOLE_MAX_SHAPE_INFO}, {1}});
    // A pointer to words is always aligned.
    const auto wordsIn = [](const Argument& argument) {
      return reinterpret_cast<int64_t*>(argument.buffer->bytes.data());
    };
    call("tadpole_make_shape_info", {&words}, tadpole_make_shape_info,
         {choices.mostly(type_.code), std::min(rank, choices.mostly(rank)), choices.mostly(extents_.data()),
          choices.oneIn(2) ? strides.data() : nullptr, choices.mostly(wordsIn(words))});

    Op op = opWhere([](const Op&) { return true; });
    if (op.isPair() && choices.oneIn(2)) op = op.overAllPairs();
    const int64_t* x = input(type_, extents_).tensor.shape_info;
    const int64_t* y = op.isPair() != choices.errs() ? otherTads().first->tensor.shape_info : nullptr;
    const auto list = dims();
    call("tadpole_output_shape_info", {&room}, tadpole_output_shape_info,
         {family(op), number(op), x, y, list.first, list.second, choices.below(2), choices.mostly(wordsIn(room))});
    int32_t code = 0;
    int64_t length = 0;
    call("tadpole_read_shape_info", {}, tadpole_read_shape_info, {x, choices.mostly(&code), choices.mostly(&length)});

    op = {family(op), number(op)};
    const char* found = nullptr;
    check("tadpole_op_name", {}, [&] { return statusOf(found = tadpole_op_name(op.family, op.number)); });
    if ((found != nullptr) != (op.number >= 0 && op.number < tadpole_op_count(op.family))) {
      throw std::logic_error("tadpole_op_name and tadpole_op_count disagree");
    }
    if (tadpole_type_size(choices.mostly(type_.code)) > 8) throw std::logic_error("tadpole_type_size is too large");
    std::string name = found != nullptr ? found : "";
    while (choices.oneIn(4)) name.append(16 * choices.byte() + 1, static_cast<char>(choices.byte() | 1));
    call("tadpole_find_op", {}, tadpole_find_op,
         {choices.mostly(name.c_str()), choices.mostly(&op.family), choices.mostly(&op.number)});
    call("tadpole_use_instruction_set", {}, tadpole_use_instruction_set,
         {choices.mostly(choices.oneIn(2) ? name.c_str() : tadpole_instruction_set())});
  }

  /// The arguments come in braces, so that every compiler draws them in one order.
  template <class... Parameters>
  void call(const char* name, Outputs outputs, int32_t (*entry)(Parameters...),
            const std::type_identity_t<std::tuple<Parameters...>>& arguments) {
    check(name, outputs, [&] { return std::apply(entry, arguments); });
  }

  const Type type_ = choices.pick(kTypes);
  const Longs extents_ = drawExtents();
  Longs dims_ = drawDims();
  Longs passedDims_;
  tadpole_context context_{};
};

}  // namespace

void fuzzCalls(std::span<const uint8_t> bytes, Tally& tally) {
  static const std::vector<const char*> kSets = instructionSets();
  const UsingInstructionSet forced(kSets[bytes.size() % kSets.size()]);
  Calls(bytes, tally).run();
}

}  // namespace tadpole::test
