// Builds a pack's buffers, and their copies on each GPU.
#include <array/TadPack.h>
#include <execution/device.h>
#include <helpers/shape.h>
#include <helpers/view_layout.h>

#include <map>
#include <mutex>
#include <new>
#include <vector>

namespace sd {
namespace {

using tadpole::AxisSet;
using tadpole::ViewLayout;

std::vector<LongType> describeTad(const LongType* shapeInfo, AxisSet listed, bool keepUnities) {
  ViewLayout parent(shapeInfo);
  if (parent.select(~listed).rank() == 0) return {shapeInfo, shapeInfo + shape::shapeInfoLength(shapeInfo)};
  for (int axis = 0; axis < parent.rank(); ++axis) {
    if (!tadpole::contains(listed, axis)) parent.extents[axis] = 1;
  }
  const ViewLayout tad = parent.select(keepUnities ? ~AxisSet{0} : listed);
  return shape::makeShapeInfo(tad.type, tad.extents, tad.strides, tad.order);
}

/// Row-major order: each axis, from the last, repeats the offsets so far.
void appendOffsets(const ViewLayout& kept, std::vector<LongType>& words) {
  const auto count = static_cast<size_t>(kept.length());
  if (count == 0) return;
  if (count > words.max_size() - words.size()) throw std::bad_alloc();
  const size_t first = words.size();
  words.resize(first + count);
  LongType* offsets = words.data() + first;
  LongType done = 1;
  for (int axis = kept.rank() - 1; axis >= 0; --axis) {
    const LongType next = done * kept.extents[axis];
    for (LongType i = done; i < next; ++i) offsets[i] = offsets[i - done] + kept.strides[axis];
    done = next;
  }
}

}  // namespace

/// The descriptor and then the offsets, in one block, so that a GPU's copy is one allocation.
class TadPack::Buffers {
 public:
  Buffers(const LongType* shapeInfo, AxisSet listed, bool keepUnities)
      : words_(describeTad(shapeInfo, listed, keepUnities)), shapeInfoLength_(static_cast<int>(words_.size())) {
    appendOffsets(ViewLayout(shapeInfo).select(~listed), words_);
  }

  int shapeInfoLength() const { return shapeInfoLength_; }
  const std::vector<LongType>& onHost() const { return words_; }
  size_t bytes() const { return words_.size() * sizeof(LongType); }

  const LongType* onCurrentDevice() {
    const int device = tadpole::device::current();
    const std::lock_guard lock(mutex_);
    std::shared_ptr<void>& copy = copies_[device];
    if (!copy) {
      std::shared_ptr<void> fresh(tadpole::device::allocate(device, bytes()), tadpole::device::release);
      tadpole::device::copy(device, fresh.get(), words_.data(), bytes());
      copy = std::move(fresh);
    }
    return static_cast<const LongType*>(copy.get());
  }

 private:
  std::vector<LongType> words_;
  int shapeInfoLength_;
  std::mutex mutex_;
  std::map<int, std::shared_ptr<void>> copies_;
};

TadPack::TadPack(const LongType* shapeInfo, const Axes& dimensions, bool keepUnitiesInShape) {
  const AxisSet listed = tadpole::axesOf(tadpole::View("the array", shapeInfo), dimensions);
  buffers_ = std::make_shared<Buffers>(shapeInfo, listed, keepUnitiesInShape);
}

const LongType* TadPack::primaryShapeInfo() const { return buffers_->onHost().data(); }
const LongType* TadPack::primaryOffsets() const { return primaryShapeInfo() + shapeInfoLength(); }
const LongType* TadPack::specialShapeInfo() const { return buffers_->onCurrentDevice(); }
const LongType* TadPack::specialOffsets() const { return specialShapeInfo() + shapeInfoLength(); }
LongType TadPack::numberOfTads() const { return std::ssize(buffers_->onHost()) - shapeInfoLength(); }
int TadPack::shapeInfoLength() const { return buffers_->shapeInfoLength(); }
size_t TadPack::bytes() const { return buffers_->bytes(); }

}  // namespace sd
