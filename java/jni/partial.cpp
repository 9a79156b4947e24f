// The entries for partial results. Java holds only their bytes, so there is nothing native to free.
#include <engine/partial.h>

#include <limits>

#include "call.h"

namespace tadpole::jni {
namespace {

Partial fromJava(JNIEnv* env, jbyteArray bytes) {
  const auto size = static_cast<size_t>(env->GetArrayLength(bytes));
  const PinnedArray pinned(env, bytes);
  return Partial::deserialize({static_cast<const std::byte*>(pinned.readAt(0)), size});
}

jbyteArray bytesOf(JNIEnv* env, const Partial& partial) {
  const std::vector<std::byte> bytes = partial.serialize();
  if (bytes.size() > std::numeric_limits<jsize>::max())
    throw std::invalid_argument("the partial is too large for a Java array");
  const auto size = static_cast<jsize>(bytes.size());
  jbyteArray result = env->NewByteArray(size);
  if (result != nullptr) env->SetByteArrayRegion(result, 0, size, reinterpret_cast<const jbyte*>(bytes.data()));
  return result;
}

}  // namespace

TADPOLE_JNI(jbyteArray, partialCreate, jlongArray words, jint count, jlong k) {
  return guarded(env, [&] {
    const Call call(env, words, count);
    const Request& request = call.request;
    const bool skipNan = call.context.skipNan;
    return bytesOf(
        env, k < 0 ? Partial(call.family, call.opNum, request.x.shapeInfo, request.dims, request.parameters, skipNan)
                   : Partial::topK(k, !request.op.reversed, request.x.shapeInfo, request.dims, skipNan));
  });
}

TADPOLE_JNI(jbyteArray, partialUpdate, jbyteArray bytes, jlong firstRow, jlongArray words, jint count, jarray array) {
  return guarded(env, [&] {
    Partial partial = fromJava(env, bytes);
    {
      const Call call(env, words, count, array);  // Unpinned before the next JNI call.
      partial.update(call.request.x, firstRow, call.context.threads);
    }
    return bytesOf(env, partial);
  });
}

TADPOLE_JNI(jbyteArray, partialMerge, jbyteArray bytes, jbyteArray other) {
  return guarded(env, [&] {
    Partial partial = fromJava(env, bytes);
    partial.merge(fromJava(env, other));
    return bytesOf(env, partial);
  });
}

TADPOLE_JNI(jlong, partialRows, jbyteArray bytes) {
  return guarded(env, [&] { return jlong{fromJava(env, bytes).rows()}; });
}

TADPOLE_JNI(jlongArray, partialShapeInfo, jbyteArray bytes, jboolean ofCompanion) {
  return guarded(env, [&] { return toJava(env, fromJava(env, bytes).outputShapeInfo(ofCompanion != JNI_FALSE)); });
}

TADPOLE_JNI(void, partialFinish, jbyteArray bytes, jarray z, jarray companion) {
  guarded(env, [&] {
    const Partial partial = fromJava(env, bytes);
    const std::vector<LongType> companionShape =
        companion != nullptr ? partial.outputShapeInfo(true) : std::vector<LongType>();
    PinnedArray first(env, z);
    PinnedArray second(env, companion);
    partial.finish({first.writeAt(0), partial.outputShapeInfo().data()},
                   companion != nullptr ? Result{second.writeAt(0), companionShape.data()} : Result{});
  });
}

}  // namespace tadpole::jni
