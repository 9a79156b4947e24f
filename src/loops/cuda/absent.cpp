// Stands in for the CUDA back end in a build without it: every GPU call says so.
#include <execution/device.h>
#include <loops/selection_job.h>

namespace tadpole {

namespace {
[[noreturn]] void noCuda() {
  throw DeviceError("there is no GPU device: this build of Tadpole has no CUDA; expected device -1, the host");
}
}  // namespace

namespace gpu {
void run(Job& /*job*/, const Context& /*context*/) { noCuda(); }
std::string explain(Job& /*job*/, const Context& /*context*/) { noCuda(); }
void select(SelectionJob& /*job*/, const Context& /*context*/) { noCuda(); }
void checkDevice(int /*device*/) { noCuda(); }
void checkReachable(int /*device*/, const char* /*name*/, const void* /*data*/) { noCuda(); }
}  // namespace gpu

namespace device {
int count() noexcept { return 0; }
int current() { noCuda(); }
int owner(const void* /*pointer*/) { noCuda(); }
void* allocate(int /*device*/, size_t /*bytes*/) { noCuda(); }
void release(void* /*pointer*/) noexcept {}
void copy(int /*device*/, void* /*to*/, const void* /*from*/, size_t /*bytes*/, void* /*stream*/) { noCuda(); }
void* createStream(int /*device*/) { noCuda(); }
void destroyStream(void* /*stream*/) noexcept {}
void synchronize(int /*device*/, void* /*stream*/) { noCuda(); }
void synchronizeAll(int /*device*/) { noCuda(); }
}  // namespace device

}  // namespace tadpole
