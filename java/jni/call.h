// Decodes a call. org.tadpole.Call writes its arguments as one array of words, because each JNI access to an array
// costs about as much as a small reduction; that class describes the layout.
#pragma once

#include <engine/reduce.h>
#include <ops/op_table.h>

#include <memory>

#include "bridge.h"

namespace tadpole::jni {

constexpr int kMaxArrays = 5;
constexpr int kMaxParameters = 3;
constexpr LongType kReturnedWord = kMaxArrays;
enum ParameterKind : LongType { kReal, kSigned, kUnsigned };

/// A copy of the caller's words, read front to back.
class Words {
 public:
  Words(JNIEnv* env, jlongArray words, jint count) {
    if (count > kInlineCount) spilled_.reset(new LongType[count]);
    LongType* copy = spilled_ ? spilled_.get() : inline_;
    env->GetLongArrayRegion(words, 0, count, reinterpret_cast<jlong*>(copy));
    next_ = copy;
  }

  LongType next() { return *next_++; }

  std::span<const LongType> list() {
    const std::span<const LongType> values(next_ + 1, static_cast<size_t>(*next_));
    next_ += 1 + values.size();
    return values;
  }

 private:
  static constexpr int kInlineCount = 128;
  LongType inline_[kInlineCount];
  std::unique_ptr<LongType[]> spilled_;
  const LongType* next_;
};

/// A decoded call. Its Java arrays stay pinned for as long as it lives.
class Call {
 public:
  Call(JNIEnv* env, jlongArray words, jint count, jarray a = nullptr, jarray b = nullptr, jarray c = nullptr,
       jarray d = nullptr, jarray e = nullptr)
      : words_(env, words, count), arrays_{{env, a}, {env, b}, {env, c}, {env, d}, {env, e}} {
    context = {
        .device = nextInt(), .threads = nextInt(), .stream = toPointer(words_.next()), .skipNan = nextInt() != 0};
    family = static_cast<Family>(nextInt());
    opNum = nextInt();
    request.op = findOp(family, opNum);
    request.allPairs = family == Family::AllPairs;
    request.dims = words_.list();
    request.parameters = nextParameters();
    request.x = nextInput();
    request.y = nextInput();
    request.z = nextResult();
    request.companion = nextResult();
    runCount = nextResult();
  }

  Context context;
  Family family;
  int opNum;
  Request request{};  ///< Other kinds of call find their first four operands in its x, y, z and companion.
  Result runCount;
  jlong returnedWord = 0;  ///< Takes a one-element result, which spares pinning an array for it.

 private:
  int nextInt() { return static_cast<int>(words_.next()); }

  std::span<const Number> nextParameters() {
    const std::span<const LongType> pairs = words_.list();
    const size_t count = pairs.size() / 2;
    for (size_t i = 0; i < count; ++i) {
      const LongType kind = pairs[2 * i], bits = pairs[2 * i + 1];
      parameters_[i] = kind == kReal     ? Number(bitCast<double>(bits))
                       : kind == kSigned ? Number(bits)
                                         : Number(static_cast<uint64_t>(bits));
    }
    return {parameters_, count};
  }

  Input nextInput() {
    const std::span<const LongType> shapeInfo = words_.list();
    if (shapeInfo.empty()) return {};
    const PinnedArray& array = arrays_[words_.next()];
    return {array.readAt(words_.next()), shapeInfo.data()};
  }

  Result nextResult() {
    const std::span<const LongType> shapeInfo = words_.list();
    if (shapeInfo.empty()) return {};
    const LongType place = words_.next(), offset = words_.next();
    return {place == kReturnedWord ? &returnedWord : arrays_[place].writeAt(offset), shapeInfo.data()};
  }

  Words words_;
  PinnedArray arrays_[kMaxArrays];
  Number parameters_[kMaxParameters];
};

inline jlongArray toJava(JNIEnv* env, std::span<const LongType> words) {
  const auto count = static_cast<jsize>(words.size());
  jlongArray result = env->NewLongArray(count);
  if (result != nullptr) env->SetLongArrayRegion(result, 0, count, reinterpret_cast<const jlong*>(words.data()));
  return result;
}

}  // namespace tadpole::jni
