// The libFuzzer target. An exception that escapes ends the run, as a sanitizer's report does.
#include "fuzz/calls.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static tadpole::test::Tally tally;
  tadpole::test::fuzzCalls({data, size}, tally);
  return 0;
}
