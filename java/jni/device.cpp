// The entries for GPU memory and streams.
#include "bridge.h"

namespace tadpole::jni {

TADPOLE_JNI(jint, deviceCount) { return guarded(env, device::count); }

TADPOLE_JNI(jint, owner, jlong address) {
  return guarded(env, [&] { return device::owner(toPointer(address)); });
}

TADPOLE_JNI(jlong, allocate, jint gpu, jlong bytes) {
  return guarded(env, [&] { return toAddress(device::allocate(gpu, static_cast<size_t>(bytes))); });
}

TADPOLE_JNI(void, release, jlong address) {
  guarded(env, [&] { device::release(toPointer(address)); });
}

TADPOLE_JNI(void, copy, jint gpu, jarray toArray, jlong to, jarray fromArray, jlong from, jlong bytes, jlong stream) {
  guarded(env, [&] {
    // Waiting comes first, since a pinned array can hold up the collector.
    device::synchronize(gpu, toPointer(stream));
    PinnedArray target(env, toArray), source(env, fromArray);
    device::copy(gpu, target.writeAt(to), source.readAt(from), static_cast<size_t>(bytes), toPointer(stream));
  });
}

TADPOLE_JNI(jlong, createStream, jint gpu) {
  return guarded(env, [&] { return toAddress(device::createStream(gpu)); });
}

TADPOLE_JNI(void, destroyStream, jlong stream) {
  guarded(env, [&] { device::destroyStream(toPointer(stream)); });
}

TADPOLE_JNI(void, synchronize, jint gpu, jlong stream) {
  guarded(env, [&] { device::synchronize(gpu, toPointer(stream)); });
}

}  // namespace tadpole::jni
