// Host memory straight from the system, between two pages that cannot be touched.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <new>
#include <span>

namespace tadpole::test {

/// Zeros, which take no memory until they are written.
class GuardedPages {
 public:
  explicit GuardedPages(size_t atLeast) : size_((atLeast + page_ - 1) / page_ * page_) {
    void* mapping = mmap(nullptr, size_ + 2 * page_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED) throw std::bad_alloc();
    data_ = static_cast<std::byte*>(mapping) + page_;
    if (mprotect(data_, size_, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
  }
  GuardedPages(const GuardedPages&) = delete;
  GuardedPages& operator=(const GuardedPages&) = delete;
  ~GuardedPages() { munmap(data_ - page_, size_ + 2 * page_); }

  std::span<std::byte> bytes() const { return {data_, size_}; }

 private:
  size_t page_ = sysconf(_SC_PAGESIZE);
  size_t size_;
  std::byte* data_;
};

}  // namespace tadpole::test
