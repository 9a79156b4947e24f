// An IDX file is two zero bytes, a type, a rank, a big-endian 32-bit extent for each axis, and the elements.
#include "idx.h"

#include <zlib.h>

#include <cerrno>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <system_error>
#include <vector>

namespace {

std::vector<uint8_t> gunzip(const std::string& path) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), gzclose);
  if (!file) throw std::system_error(errno, std::generic_category(), path);

  std::vector<uint8_t> bytes;
  std::vector<uint8_t> block(size_t{1} << 20);
  for (int count = 0; (count = gzread(file.get(), block.data(), block.size())) > 0;) {
    bytes.insert(bytes.end(), block.begin(), block.begin() + count);
  }
  int status = Z_OK;
  const char* pathAndCause = gzerror(file.get(), &status);
  if (status != Z_OK) throw std::runtime_error(pathAndCause);
  return bytes;
}

}  // namespace

sd::NDArray readIdx(const std::string& path, int rank) {
  constexpr uint8_t kUnsignedByte = 8;
  const std::vector<uint8_t> bytes = gunzip(path);
  const size_t header = 4 + size_t{4} * rank;
  if (bytes.size() < header || bytes[0] != 0 || bytes[1] != 0 || bytes[2] != kUnsignedByte || bytes[3] != rank) {
    throw std::runtime_error(path + ": not an IDX file of bytes with rank " + std::to_string(rank));
  }

  sd::Shape shape;
  double length = 1;  // A damaged header could overflow an integer.
  for (size_t at = 4; at < header; at += 4) {
    const uint32_t extent = uint32_t{bytes[at]} << 24 | bytes[at + 1] << 16 | bytes[at + 2] << 8 | bytes[at + 3];
    shape.push(extent);
    length *= extent;
  }
  const size_t found = bytes.size() - header;
  if (length != static_cast<double>(found)) {
    throw std::runtime_error(path + ": its " + std::to_string(found) + " elements do not match its header's shape");
  }
  return sd::NDArray::wrap(bytes.data() + header, shape).dup();
}
