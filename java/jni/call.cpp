// The entries for reductions, selections and ragged reductions.
#include "call.h"

#include <engine/ragged.h>
#include <engine/select.h>

namespace tadpole::jni {
namespace {

/// org.tadpole.Call.Kind
enum class Kind : jint { Reduce, Select, ByOffsets, BySortedIds, ByUnsortedIds, ByKey };

Selection selectionOf(const Request& request) {
  return {request.op, request.x, request.y, request.dims, request.companion, request.z};
}

void run(Kind kind, const Call& call) {
  const Context& context = call.context;
  const Request& request = call.request;
  switch (kind) {
    case Kind::Reduce: return reduce(context, request);
    case Kind::Select: return select(context, selectionOf(request));
    case Kind::ByOffsets: return reduceSegments(context, request.op, request.x, request.y, request.z);
    case Kind::BySortedIds: return reduceByIds(context, request.op, request.x, request.y, IdOrder::Sorted, request.z);
    case Kind::ByUnsortedIds:
      return reduceByIds(context, request.op, request.x, request.y, IdOrder::Unsorted, request.z);
    case Kind::ByKey:
      return reduceByKey(context, request.op, request.x, request.y, request.z, request.companion, call.runCount);
  }
}

}  // namespace

TADPOLE_JNI(jlong, run, jint kind, jlongArray words, jint count, jarray a, jarray b, jarray c, jarray d, jarray e) {
  return guarded(env, [&] {
    Call call(env, words, count, a, b, c, d, e);
    run(static_cast<Kind>(kind), call);
    return call.returnedWord;
  });
}

TADPOLE_JNI(jlong, reduceVector, jint family, jint opNum, jint threads, jboolean skipNan, jarray array, jlong start,
            jlong length, jlong stride, jlong xOptions, jlong zOptions) {
  return guarded(env, [&] {
    const LongType xShapeInfo[] = {1, length, stride, xOptions, 0, 'c'};
    const LongType zShapeInfo[] = {0, zOptions, 1, 'c'};
    const PinnedArray x(env, array);
    jlong z = 0;
    reduce(
        {.threads = threads, .skipNan = skipNan != JNI_FALSE},
        {.op = findOp(static_cast<Family>(family), opNum), .x = {x.readAt(start), xShapeInfo}, .z = {&z, zShapeInfo}});
    return z;
  });
}

TADPOLE_JNI(jlongArray, outputShape, jlongArray words, jint count, jboolean keepDims) {
  return guarded(env, [&] {
    const std::vector<LongType> extents = outputShape(Call(env, words, count).request, keepDims != JNI_FALSE);
    return toJava(env, extents);
  });
}

TADPOLE_JNI(jlongArray, selectionShape, jlongArray words, jint count, jlong k) {
  return guarded(env, [&] {
    const std::vector<LongType> extents = outputShape(selectionOf(Call(env, words, count).request), k);
    return toJava(env, extents);
  });
}

TADPOLE_JNI(void, checkSegments, jint gpu, jlong stream) {
  guarded(env, [&] { checkSegments({.device = gpu, .stream = toPointer(stream)}); });
}

}  // namespace tadpole::jni
