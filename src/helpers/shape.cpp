#include <helpers/refuse.h>
#include <helpers/shape.h>
#include <helpers/view.h>

#include <algorithm>
#include <optional>

namespace shape {

namespace {

LongType optionsOf(sd::DataType type) {
#define TADPOLE_ROW(ID, T, NAME, BITS) \
  if (type == sd::ID) return BITS;
  TADPOLE_DATA_TYPES(TADPOLE_ROW)
#undef TADPOLE_ROW
  tadpole::refuse("type is ", static_cast<int>(type), "; expected one of the 13 numeric types");
}

/// The axis that is `step` places out from the fastest one of an order.
size_t fastestAxis(size_t rank, size_t step, char order) { return order == 'c' ? rank - 1 - step : step; }

/// The one step that walks the view in this order, if there is one. Size-1 axes do not count.
std::optional<LongType> uniformStep(std::span<const LongType> extents, std::span<const LongType> strides, char order) {
  std::optional<LongType> first;
  __int128 expected = 0;
  for (size_t step = 0; step < extents.size(); ++step) {
    const size_t axis = fastestAxis(extents.size(), step, order);
    if (extents[axis] == 1) continue;
    if (first && strides[axis] != expected) return std::nullopt;
    first = first.value_or(strides[axis]);
    expected = static_cast<__int128>(strides[axis]) * extents[axis];
  }
  return first.value_or(1);
}

void checkRank(std::span<const LongType> extents) {
  if (extents.size() > SD_MAX_RANK)
    tadpole::refuse("the array has rank ", extents.size(), "; expected 0 to ", SD_MAX_RANK);
}

std::vector<LongType> toVector(const ShapeInfoWords& words) {
  return {words.begin(), words.begin() + shapeInfoLength(words.data())};
}

}  // namespace

void writeShapeInfo(ShapeInfoWords& to, sd::DataType type, std::span<const LongType> extents,
                    std::span<const LongType> strides, char order) {
  checkRank(extents);
  if (strides.size() != extents.size()) {
    tadpole::refuse("the shape ", extents, " has the strides ", strides, "; expected one for each axis");
  }
  if (order != 'c' && order != 'f') tadpole::refuse("order is ", static_cast<int>(order), "; expected 'c' or 'f'");
  const LongType options = optionsOf(type) | (std::ranges::count(extents, 0) > 0 ? kEmptyFlag : 0);
  if (extents.empty()) {
    std::ranges::copy(std::array<LongType, 6>{0, 0, 1, options, 1, order}, to.begin());
    return;
  }

  const std::optional<LongType> rowMajor = uniformStep(extents, strides, 'c');
  const std::optional<LongType> columnMajor = uniformStep(extents, strides, 'f');
  if (rowMajor.has_value() != columnMajor.has_value()) order = rowMajor ? 'c' : 'f';

  to[0] = std::ssize(extents);
  const auto tail = std::ranges::copy(strides, std::ranges::copy(extents, to.begin() + 1).out).out;
  tail[0] = options;
  tail[1] = std::max(rowMajor.value_or(columnMajor.value_or(0)), LongType{0});
  tail[2] = static_cast<unsigned char>(order);
  const tadpole::View checked("the array", to.data());
}

void writeDenseShapeInfo(ShapeInfoWords& to, sd::DataType type, std::span<const LongType> extents, char order) {
  checkRank(extents);
  std::array<LongType, SD_MAX_RANK> strides;
  unsigned long long stride = std::ranges::count(extents, 0) > 0 ? 0 : 1;  // If it wraps, the extents are refused.
  for (size_t step = 0; step < extents.size(); ++step) {
    const size_t axis = fastestAxis(extents.size(), step, order);
    strides[axis] = static_cast<LongType>(stride);
    stride *= extents[axis];
  }
  writeShapeInfo(to, type, extents, {strides.data(), extents.size()}, order);
}

std::vector<LongType> makeShapeInfo(sd::DataType type, std::span<const LongType> extents,
                                    std::span<const LongType> strides, char order) {
  ShapeInfoWords words;
  writeShapeInfo(words, type, extents, strides, order);
  return toVector(words);
}

std::vector<LongType> makeDenseShapeInfo(sd::DataType type, std::span<const LongType> extents, char order) {
  ShapeInfoWords words;
  writeDenseShapeInfo(words, type, extents, order);
  return toVector(words);
}

std::string toString(std::span<const LongType> values) {
  std::string text = "[";
  for (const LongType value : values) text.append(text.size() > 1 ? ", " : "").append(std::to_string(value));
  return text + "]";
}

}  // namespace shape
