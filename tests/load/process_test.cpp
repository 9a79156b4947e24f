// States of a whole process, each tried in one of its own: process_test LIBRARY CASE. The exit status is the verdict.
#include <dlfcn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <tadpole.h>
#include <unistd.h>

#include <cfenv>
#include <cstdlib>
#include <fstream>
#include <map>
#include <string>
#include <vector>

namespace {

constexpr int64_t kLength = 1 << 21;
const char* libraryPath = nullptr;

/// Loads the library on first use. Sums one inexact value many times, or gives -1.
float sumOn(int threads) {
  static void* const library = dlopen(libraryPath, RTLD_NOW);
  static auto* const values = new std::vector<float>(kLength, 0.1F);
  const int64_t xInfo[] = {1, kLength, 1, 8192, 1, 99};
  const int64_t zInfo[] = {0, 0, 1, 8192, 1, 99};
  float sum = -1;
  const tadpole_context context{-1, threads, nullptr, 0};
  const tadpole_tensor x{values->data(), xInfo};
  const tadpole_tensor z{&sum, zInfo};
  reinterpret_cast<decltype(&tadpole_reduce)>(dlsym(library, "tadpole_reduce"))(&context, TADPOLE_REDUCE_SAME, 0, &x,
                                                                                nullptr, nullptr, nullptr, 0, &z);
  return sum;
}

bool sumsRightOn(int threads) { return std::abs(sumOn(threads) - 0.1 * kLength) < 1; }

bool callsFromAnExitHandler() {
  return sumsRightOn(2) && std::atexit([] { _exit(sumsRightOn(1) && sumsRightOn(2) ? 0 : 1); }) == 0;
}

bool loadsAfterAFork() {
  int threads = 0;
#pragma omp parallel num_threads(2) reduction(+ : threads)
  ++threads;
  if (threads != 2) return false;
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);  // turns a hang into a failure
    _exit(sumsRightOn(2) ? 0 : 1);
  }
  int status = -1;
  return waitpid(child, &status, 0) == child && status == 0;
}

bool hasNoRoomForAThread() {
  const float alone = sumOn(1);
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const rlim_t bytes = pages * getpagesize() + (3 << 19);
  const rlimit tight{bytes, bytes};
  return alone > 0 && setrlimit(RLIMIT_AS, &tight) == 0 && sumOn(2) == alone;
}

bool startedItsTeamInAnotherRoundingMode() {
  std::fesetround(FE_DOWNWARD);
  const float lower = sumOn(2);
  std::fesetround(FE_TONEAREST);
  return sumOn(1) != lower && sumOn(2) == sumOn(1);
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, bool (*)()> cases = {{"calls_from_an_exit_handler", callsFromAnExitHandler},
                                                   {"loads_after_a_fork", loadsAfterAFork},
                                                   {"has_no_room_for_a_thread", hasNoRoomForAThread},
                                                   {"has_small_stacks", [] { return sumsRightOn(2); }},
                                                   {"changes_its_rounding", startedItsTeamInAnotherRoundingMode}};
  if (argc != 3) return 2;
  libraryPath = argv[1];
  // Not `return`, lest an exit handler's verdict replace a failure.
  if (!cases.at(argv[2])()) _exit(1);
}
