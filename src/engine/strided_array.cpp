#include <engine/strided_array.h>
#include <helpers/refuse.h>
#include <ops/ops.h>

namespace tadpole {

namespace {

shape::ShapeInfoWords describe(const ElementLayout& layout, const char* name, LongType byteStride) {
  if (layout.type != sd::FLOAT32 && layout.type != sd::DOUBLE) {
    refuse("type is ", layout.type, "; expected float32 or float64");
  }
  if (layout.count < 0) refuse("count is ", layout.count, "; expected 0 or more");
  if (layout.typeLength < 1) refuse("type_length is ", layout.typeLength, "; expected 1 or more");
  const int bytes = sizeOf(layout.type);
  if (byteStride % bytes != 0)
    refuse(name, " is ", byteStride, "; expected a multiple of ", bytes, " for ", layout.type);
  shape::ShapeInfoWords words;
  shape::writeShapeInfo(words, layout.type, std::array{layout.count, layout.typeLength},
                        std::array<LongType, 2>{byteStride / bytes, 1});
  return words;
}

shape::ShapeInfoWords describeVector(DataType type, LongType length) {
  shape::ShapeInfoWords words;
  shape::writeDenseShapeInfo(words, type, std::array{length});
  return words;
}

}  // namespace

void arraySum(const Context& context, const ElementLayout& layout, const void* a, LongType byteStride, void* out) {
  constexpr std::array<LongType, 1> kAcrossElements{0};
  const auto x = describe(layout, "byte_stride", byteStride);
  const auto z = describeVector(layout.type, layout.typeLength);
  reduce(context,
         {.op = simdOps::Sum<void>::define(), .x = {a, x.data()}, .dims = kAcrossElements, .z = {out, z.data()}});
}

void arrayInner(const Context& context, const ElementLayout& layout, const void* a, LongType aByteStride, const void* b,
                LongType bByteStride, void* out) {
  const auto x = describe(layout, "a_byte_stride", aByteStride);
  const auto y = describe(layout, "b_byte_stride", bByteStride);
  const auto z = describeVector(layout.type, 1);
  reduce(context, {.op = simdOps::Dot<void>::define(), .x = {a, x.data()}, .y = {b, y.data()}, .z = {out, z.data()}});
}

}  // namespace tadpole
