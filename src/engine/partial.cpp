// A Partial's terms and rows: which blocks and partials it takes in, and how it travels.
#include <engine/partial_state.h>
#include <engine/select.h>
#include <engine/validate.h>
#include <helpers/refuse.h>
#include <system/op_enums.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <functional>

namespace tadpole {

namespace {

/// Starts the bytes, and changes with the version, since a fold's fields may.
constexpr LongType kSignature = [] {
  uint64_t hash = 0;
  for (const char c : std::string_view("tadpole partial " TADPOLE_VERSION)) hash = hash * 131 + c;
  return static_cast<LongType>(hash);
}();
constexpr size_t kMostParameters = 3;

/// Ends the bytes. Any state of the right size would otherwise pass, and give a wrong answer in silence.
LongType checksumOf(std::span<const std::byte> bytes) {
  uint64_t hash = 0;
  for (size_t at = 0; at + sizeof(hash) <= bytes.size(); at += sizeof(hash)) {
    uint64_t word = 0;
    std::memcpy(&word, &bytes[at], sizeof(word));
    hash = std::rotl(hash ^ word, 29) * 0x9e3779b97f4a7c15;  // One to one, so one changed word always shows.
  }
  return static_cast<LongType>(hash);
}

class WordReader {
 public:
  explicit WordReader(std::span<const std::byte> bytes) : rest_(bytes), size_(bytes.size()) {}

  LongType next() {
    require(rest_.size() >= sizeof(LongType));
    LongType word = 0;
    std::memcpy(&word, rest_.data(), sizeof(word));
    rest_ = rest_.subspan(sizeof(word));
    return word;
  }

  /// A count, and then that many words.
  std::vector<LongType> list() {
    const auto count = static_cast<size_t>(next());
    require(count <= rest_.size() / sizeof(LongType));
    std::vector<LongType> words(count);
    for (LongType& word : words) word = next();
    return words;
  }

  void require(bool holds) const {
    if (!holds)
      refuse("bytes has ", size_, " bytes that are no partial; expected all that this version of Tadpole serialized");
  }
  bool isAtEnd() const { return rest_.empty(); }

 private:
  std::span<const std::byte> rest_;
  size_t size_;
};

void appendList(std::vector<LongType>& words, std::span<const LongType> list) {
  words.push_back(std::ssize(list));
  words.insert(words.end(), list.begin(), list.end());
}

}  // namespace

Partial::Terms Partial::termsOf(Family family, int opNum, const LongType* like, std::span<const LongType> dims,
                                std::span<const Number> parameters, bool skipNan) {
  const OpDefinition& op = findOp(family, opNum);
  if (op.isPair()) refuse("the op is ", op.name, "; expected one that takes one operand, for a partial");
  const View block("block", like);
  const AxisSet reduced = axesOf(block, dims);
  if ((reduced & 1) == 0)
    refuse("dims is ", dims, " for a block of rank ", block.rank,
           "; expected axis 0 among them, along which blocks are split");
  Terms terms{family, opNum, {}, block.type, {block.shape().begin(), block.shape().end()}, reduced, {}, skipNan};
  terms.extents[0] = 0;
  if (op.takes != Takes::Nothing)
    terms.parameters.assign(parameters.begin(), parameters.begin() + std::min(parameters.size(), kMostParameters));
  if (op.takes == Takes::BiasCorrection) terms.parameters = {parameters.empty() || parameters[0].real != 0};
  return terms;
}

Partial::Partial(Terms terms) : terms_(std::move(terms)) {
  if (terms_.k && *terms_.k < 0) refuse("k is ", *terms_.k, "; expected 0 or more");
  const View output("the result", outputShapeInfo().data());  // Refuses a count of outputs that no state could have.
  if (terms_.k) return;
  state_.resize(stateWords());
  Reduction(*this).clear(state_);
}

Partial::Partial(Family family, int opNum, const LongType* like, std::span<const LongType> dims,
                 std::span<const Number> parameters, bool skipNan)
    : Partial(termsOf(family, opNum, like, dims, parameters, skipNan)) {}

Partial Partial::topK(LongType k, bool largest, const LongType* like, std::span<const LongType> dims, bool skipNan) {
  Terms terms = termsOf(Family::IndexReduce, largest ? sd::indexreduce::IndexMax : sd::indexreduce::IndexMin, like,
                        dims, {}, skipNan);
  terms.k = k;
  return Partial(std::move(terms));
}

std::vector<LongType> Partial::dims() const {
  std::vector<LongType> axes;
  for (LongType axis = 0; axis < std::ssize(terms_.extents); ++axis) {
    if (contains(terms_.reducedAxes, axis)) axes.push_back(axis);
  }
  return axes;
}

std::vector<LongType> Partial::keptExtents() const {
  std::vector<LongType> kept;
  for (size_t axis = 0; axis < terms_.extents.size(); ++axis) {
    if (!contains(terms_.reducedAxes, axis)) kept.push_back(terms_.extents[axis]);
  }
  return kept;
}

LongType Partial::outputs() const {
  LongType count = 1;
  for (const LongType extent : keptExtents()) count *= extent;
  return count;
}

LongType Partial::lengthOf(LongType rowCount) const {
  LongType length = rowCount;
  for (const LongType axis : dims()) {
    if (axis != 0 && __builtin_mul_overflow(length, terms_.extents[axis], &length)) {
      refuse("the rows end at ", rowCount, "; expected fewer than 2^63 elements in a TAD");
    }
  }
  return length;
}

LongType Partial::rows() const {
  LongType count = 0;
  for (const RowRange& range : ranges_) count += range.end - range.first;
  return count;
}

size_t Partial::stateWords() const {
  return outputs() * (terms_.k ? 2 * Ranking(*this).heldBy(rows()) : Reduction(*this).wordsEach());
}

std::vector<Partial::RowRange> Partial::rangesWith(std::span<const RowRange> more, const char* name) const {
  std::vector<RowRange> all(ranges_.size() + more.size());
  std::ranges::merge(ranges_, more, all.begin(), {}, &RowRange::first, &RowRange::first);
  std::vector<RowRange> joined;
  for (const RowRange& range : all) {
    if (joined.empty() || joined.back().end < range.first) {
      joined.push_back(range);
    } else if (joined.back().end == range.first) {
      joined.back().end = range.end;
    } else {
      refuse(name, " has row ", range.first, ", which the partial has already; expected each row once");
    }
  }
  if (!joined.empty()) lengthOf(joined.back().end);
  return joined;
}

void Partial::update(Input block, LongType firstRow, int threads) {
  checkContext({.threads = threads});
  const View view("block", block.shapeInfo);
  if (view.type != terms_.type) refuse("block has the type ", view.type, "; expected the partial's, ", terms_.type);
  if (view.rank == 0 || !std::ranges::equal(view.shape().subspan(1), std::span(terms_.extents).subspan(1))) {
    refuse("block has the shape ", view.shape(), "; expected rows of shape ",
           std::span<const LongType>(terms_.extents).subspan(1));
  }
  view.checkData(block.data);
  RowRange range{firstRow, 0};
  if (firstRow < 0 || __builtin_add_overflow(firstRow, view.extents[0], &range.end)) {
    refuse("the first row is ", firstRow, "; expected 0 or more, and rows that end below 2^63");
  }
  if (range.first == range.end) return;
  std::vector<RowRange> ranges = rangesWith({&range, 1}, "block");
  if (view.length != 0 && terms_.k) {
    const Ranking ranking(*this);
    state_ = ranking.mergedWith(ranking.ofBlock(block, lengthOf(firstRow), threads));
  } else if (view.length != 0) {
    Reduction(*this).update(state_, block, lengthOf(firstRow), threads);
  }
  ranges_ = std::move(ranges);
}

void Partial::merge(const Partial& other) {
  if (other.termWords() != termWords()) {
    const auto describe = [](const Partial& partial) {
      const Terms& terms = partial.terms_;
      return (terms.k ? "top " + std::to_string(*terms.k) + " by " : "") + partial.op().name + " of " +
             nameOf(terms.type) + " rows " + shape::toString(std::span(terms.extents).subspan(1)) + " along " +
             shape::toString(partial.dims());
    };
    refuse("other is a partial ", describe(other), "; expected ", describe(*this),
           ", with the same parameters and NaN policy");
  }
  std::vector<RowRange> ranges = rangesWith(other.ranges_, "other");
  if (terms_.k) {
    state_ = Ranking(*this).mergedWith(other.state_);
  } else if (!other.ranges_.empty()) {
    Reduction(*this).merge(state_, other.state_);
  }
  ranges_ = std::move(ranges);
}

std::vector<LongType> Partial::outputShapeInfo(bool ofCompanion) const {
  std::vector<LongType> extents = keptExtents();
  if (terms_.k) extents.push_back(*terms_.k);
  return shape::makeDenseShapeInfo((ofCompanion ? companionType : outputType)(op(), terms_.type), extents);
}

void Partial::finish(Result z, Result companion) const {
  terms_.k ? Ranking(*this).finish(z, companion) : Reduction(*this).finish(z, companion);
}

std::vector<LongType> Partial::termWords() const {
  std::vector<LongType> words{kSignature,   static_cast<LongType>(terms_.family),
                              terms_.opNum, terms_.k.value_or(-1),
                              terms_.type,  terms_.skipNan};
  appendList(words, terms_.extents);
  appendList(words, dims());
  words.push_back(std::ssize(terms_.parameters));
  for (const Number& number : terms_.parameters) {
    words.insert(words.end(),
                 {number.isInteger, static_cast<LongType>(number.magnitude), bitCast<LongType>(number.real)});
  }
  return words;
}

std::vector<std::byte> Partial::serialize() const {
  std::vector<LongType> words = termWords();
  words.push_back(std::ssize(ranges_));
  for (const RowRange& range : ranges_) words.insert(words.end(), {range.first, range.end});
  appendList(words, state_);
  words.push_back(checksumOf(std::as_bytes(std::span(words))));
  const auto bytes = std::as_bytes(std::span(words));
  return {bytes.begin(), bytes.end()};
}

Partial Partial::deserialize(std::span<const std::byte> bytes) {
  WordReader reader(bytes);
  reader.require(reader.next() == kSignature);
  const auto family = static_cast<Family>(reader.next());
  const auto opNum = static_cast<int>(reader.next());
  const LongType k = reader.next();
  const LongType type = reader.next();
  const bool skipNan = reader.next() != 0;
  const std::vector<LongType> extents = reader.list();
  const std::vector<LongType> dims = reader.list();
  std::vector<Number> parameters;
  for (LongType left = reader.next(); left > 0; --left) {
    Number& number = parameters.emplace_back();
    number.isInteger = reader.next() != 0;
    number.magnitude = reader.next();
    number.real = bitCast<double>(reader.next());
    number.negative = number.isInteger && number.real < 0;
  }
  std::vector<RowRange> ranges;
  for (LongType left = reader.next(); left > 0; --left) {
    ranges.push_back({reader.next(), reader.next()});
    reader.require(ranges.back().first >= 0 && ranges.back().first < ranges.back().end);
  }
  std::vector<LongType> state = reader.list();
  const LongType checksum = reader.next();
  reader.require(checksum == checksumOf(bytes.first(bytes.size() - sizeof(checksum))));
  reader.require(reader.isAtEnd() && type > 0 && type <= sd::BFLOAT16);

  // The terms go through a constructor's checks, and the state must be of the size that they call for.
  const std::vector<LongType> like = shape::makeDenseShapeInfo(static_cast<DataType>(type), extents);
  Partial partial = k < 0 ? Partial(family, opNum, like.data(), dims, parameters, skipNan)
                          : topK(k, opNum == sd::indexreduce::IndexMax, like.data(), dims, skipNan);
  partial.ranges_ = partial.rangesWith(ranges, "bytes");
  reader.require(state.size() == partial.stateWords());
  partial.state_ = std::move(state);
  return partial;
}

}  // namespace tadpole
