// The fuzzer's calls from seeded bytes, for every build.
#include <gmock/gmock.h>

#include <fstream>

#include "fuzz/calls.h"
#include "support/random.h"

namespace tadpole::test {
namespace {

TEST(CInterface, KeepsItsContractOnArbitraryCalls) {
  Tally tally;
  for (uint64_t seed = 0; seed < 20'000; ++seed) {
    Random random(seed + (uint64_t{1} << 32) * GTEST_FLAG_GET(random_seed));
    std::vector<uint8_t> bytes(random.between(300, 400));
    for (uint8_t& byte : bytes) byte = static_cast<uint8_t>(random.bits());
    ASSERT_NO_THROW(fuzzCalls(bytes, tally)) << "seed " << seed;
  }

  // So that a new entry point cannot be left out: any that takes a pointer must have been both served and refused.
  std::ifstream header(TADPOLE_HEADER);
  int entries = 0;
  for (std::string line; std::getline(header, line);) {
    const size_t open = line.find('(');
    if (!line.starts_with("TADPOLE_API") || line.starts_with("TADPOLE_API void")) continue;
    if (line.ends_with(';') && line.find('*', open) == std::string::npos) continue;
    const size_t start = line.find("tadpole_");
    const std::string entry = line.substr(start, open - start);
    EXPECT_GT(tally[entry][TADPOLE_OK], 50) << entry;
    EXPECT_GT(tally[entry][TADPOLE_BAD_ARGUMENT], 5) << entry;
    ++entries;
  }
  EXPECT_GT(entries, 20);
}

}  // namespace
}  // namespace tadpole::test
