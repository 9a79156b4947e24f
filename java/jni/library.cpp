// The entries that describe the library: its version, op table and type rules.
#include <engine/reduce.h>
#include <ops/op_table.h>

#include "bridge.h"

namespace tadpole::jni {

TADPOLE_JNI(jstring, version) { return env->NewStringUTF(TADPOLE_VERSION); }

TADPOLE_JNI(jstring, instructionSet) {
  return guarded(env, [&] { return env->NewStringUTF(instructionSet()); });
}

TADPOLE_JNI(jstring, opName, jint family, jint opNum) {
  if (family >= kFamilyCount) return nullptr;
  const std::span<const OpDefinition> ops = opsOf(static_cast<Family>(family));
  return opNum < std::ssize(ops) ? env->NewStringUTF(ops[opNum].name) : nullptr;
}

TADPOLE_JNI(jint, outputType, jint family, jint opNum, jint xType, jboolean companion) {
  return guarded(env, [&]() -> jint {
    const OpDefinition& op = findOp(static_cast<Family>(family), opNum);
    return (companion ? companionType : outputType)(op, static_cast<DataType>(xType));
  });
}

TADPOLE_JNI(jlong, bufferAddress, jobject buffer) { return toAddress(env->GetDirectBufferAddress(buffer)); }

}  // namespace tadpole::jni
