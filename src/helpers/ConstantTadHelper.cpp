// The least-recently-used cache behind ConstantTadHelper.
#include <helpers/ConstantTadHelper.h>
#include <helpers/shape.h>
#include <helpers/view.h>
#include <pthread.h>

#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

namespace sd {

struct ConstantTadHelper::Cache {
  using Key = std::vector<LongType>;
  struct Entry {
    Key key;
    TadPack pack;
  };

  Cache(size_t entryLimit, size_t byteLimit) : maxEntries(entryLimit), maxBytes(byteLimit) {}

  std::optional<TadPack> find(const Key& key) {
    const std::lock_guard lock(mutex);
    const auto found = positions.find(key);
    if (found == positions.end()) return std::nullopt;
    newestFirst.splice(newestFirst.begin(), newestFirst, found->second);
    return found->second->pack;
  }

  /// Returns the pack that the cache now has for the key, which another thread may have put there first.
  TadPack insert(const Key& key, const TadPack& pack) {
    if (pack.bytes() > maxBytes) return pack;
    // Destroyed after the lock is released, because freeing a GPU's copy waits for that GPU.
    std::list<Entry> outside{{key, pack}};
    const std::lock_guard lock(mutex);
    const auto [position, isNew] = positions.emplace(key, outside.begin());
    if (!isNew) return position->second->pack;
    newestFirst.splice(newestFirst.begin(), outside);
    bytes += pack.bytes();
    while (newestFirst.size() > maxEntries || bytes > maxBytes) {
      bytes -= newestFirst.back().pack.bytes();
      positions.erase(newestFirst.back().key);
      outside.splice(outside.end(), newestFirst, std::prev(newestFirst.end()));
    }
    return pack;
  }

  size_t maxEntries;
  size_t maxBytes;
  std::mutex mutex;
  std::list<Entry> newestFirst;
  std::map<Key, std::list<Entry>::iterator> positions;
  size_t bytes = 0;
};

ConstantTadHelper::ConstantTadHelper(size_t maxEntries, size_t maxBytes)
    : cache_(std::make_unique<Cache>(maxEntries, maxBytes)) {}

ConstantTadHelper::~ConstantTadHelper() = default;

ConstantTadHelper& ConstantTadHelper::getInstance() {
  // Never destroyed: other threads may still call while the process exits.
  static auto* const instance = [] {
    // A child must not inherit the mutex from a thread that it does not have.
    const auto unlock = [] { getInstance().cache_->mutex.unlock(); };
    pthread_atfork([] { getInstance().cache_->mutex.lock(); }, unlock, unlock);
    return new ConstantTadHelper;
  }();
  return *instance;
}

TadPack ConstantTadHelper::tadForDimensions(const LongType* shapeInfo, const Axes& dimensions,
                                            bool keepUnitiesInShape) {
  const tadpole::AxisSet listed = tadpole::axesOf(tadpole::View("the array", shapeInfo), dimensions);
  Cache::Key key(shapeInfo, shapeInfo + shape::shapeInfoLength(shapeInfo));
  key.insert(key.end(), {static_cast<LongType>(listed), keepUnitiesInShape ? 1 : 0});
  if (const auto cached = cache_->find(key)) return *cached;
  return cache_->insert(key, TadPack(shapeInfo, dimensions, keepUnitiesInShape));
}

size_t ConstantTadHelper::totalCachedEntries() const {
  const std::lock_guard lock(cache_->mutex);
  return cache_->newestFirst.size();
}

size_t ConstantTadHelper::totalCachedBytes() const {
  const std::lock_guard lock(cache_->mutex);
  return cache_->bytes;
}

}  // namespace sd
