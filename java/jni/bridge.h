// What every JNI entry shares: its name, and the turning of C++ exceptions into Java ones.
#pragma once

#include <execution/device.h>
#include <jni.h>

#include <new>
#include <stdexcept>

/// Declares a static native method of org.tadpole.Native.
#define TADPOLE_JNI(RESULT, NAME, ...) \
  extern "C" JNIEXPORT RESULT JNICALL Java_org_tadpole_Native_##NAME(JNIEnv* env, jclass __VA_OPT__(, ) __VA_ARGS__)

namespace tadpole::jni {

inline void throwJava(JNIEnv* env, const char* className, const char* message) {
  if (env->ExceptionCheck()) return;  // The JVM's own exception is the better account.
  if (jclass type = env->FindClass(className)) env->ThrowNew(type, message);
}

/// Returns `body()`, or zero with a Java exception pending. Arrays that `body` pinned are released by then.
template <class Body>
auto guarded(JNIEnv* env, Body&& body) -> decltype(body()) {
  try {
    return body();
  } catch (const std::invalid_argument& error) {
    throwJava(env, "java/lang/IllegalArgumentException", error.what());
  } catch (const DeviceError& error) {
    throwJava(env, "org/tadpole/DeviceException", error.what());
  } catch (const OutOfDeviceMemory& error) {
    throwJava(env, "java/lang/OutOfMemoryError", error.what());
  } catch (const std::bad_alloc&) {
    throwJava(env, "java/lang/OutOfMemoryError", "Tadpole could not allocate native memory");
  } catch (const std::exception& error) {
    throwJava(env, "java/lang/RuntimeException", error.what());
  }
  return decltype(body())();
}

inline void* toPointer(jlong address) { return reinterpret_cast<void*>(address); }
inline jlong toAddress(const void* pointer) { return reinterpret_cast<jlong>(pointer); }

/// Holds a Java array still, so that it is used in place. No other JNI call is allowed while one is held.
class PinnedArray {
 public:
  /// A null array stands for native memory, whose offsets are addresses.
  PinnedArray(JNIEnv* env, jarray array) : env_(env), array_(array) {
    if (array == nullptr) return;
    elements_ = env->GetPrimitiveArrayCritical(array, nullptr);
    if (elements_ == nullptr) throw std::bad_alloc();
  }
  PinnedArray(const PinnedArray&) = delete;
  PinnedArray& operator=(const PinnedArray&) = delete;

  ~PinnedArray() {
    if (array_ != nullptr) env_->ReleasePrimitiveArrayCritical(array_, elements_, written_ ? 0 : JNI_ABORT);
  }

  const void* readAt(jlong offset) const { return toPointer(toAddress(elements_) + offset); }

  void* writeAt(jlong offset) {
    written_ = true;  // A JVM may hand out a copy, as -Xcheck:jni does.
    return const_cast<void*>(readAt(offset));
  }

 private:
  JNIEnv* env_;
  jarray array_;
  void* elements_ = nullptr;
  bool written_ = false;
};

}  // namespace tadpole::jni
