// Runs a pair op for a range of its TADs. In row-major order a range is a few boxes, and each box is a view.
#include <api/legacy_axes.h>
#include <engine/validate.h>
#include <helpers/refuse.h>
#include <helpers/shape.h>
#include <helpers/view_layout.h>

#include <algorithm>

namespace tadpole::legacy {
namespace {

/// The extents of the largest box of `grid` that starts at `start` and ends by `stop`.
sd::Shape largestBox(const sd::Shape& grid, LongType start, LongType stop) {
  sd::Shape box = grid;
  LongType length = 1;
  bool isWhole = true;  // The box can grow along an axis only while it spans all later ones.
  for (size_t axis = grid.size(); axis-- > 0;) {
    box[axis] = isWhole ? std::min(grid[axis] - start / length % grid[axis], (stop - start) / length) : 1;
    isWhole = isWhole && box[axis] == grid[axis];
    length *= box[axis];
  }
  return box;
}

/// An operand cut down to a box over some of its axes.
template <class Void>
class Part {
 public:
  Part(Void* data, ViewLayout layout, AxisSet axes, const sd::Shape& box, LongType start)
      : data_(advance(data, shape::getIndexOffset(start, layout.select(axes).describe().data()), layout.type)) {
    size_t next = 0;
    for (int axis = 0; axis < layout.rank(); ++axis) {
      if (contains(axes, axis)) layout.extents[axis] = box[next++];
    }
    descriptor_ = layout.describe();
  }

  Operand<Void*> operand() const { return {data_, descriptor_.data()}; }

 private:
  Void* data_;
  sd::ShapeDescriptor descriptor_;
};

}  // namespace

void reduceRange(const Context& context, const Request& request, Range range) {
  const ViewLayout x(request.x.shapeInfo);
  const AxisSet kept = x.longAxes() & ~axesOf(View("x", request.x.shapeInfo), request.dims);
  const ViewLayout grid = x.select(kept);
  if (range.start == 0 && range.stop == grid.length()) return reduce(context, request);

  // Whatever is wrong with the call must show before the first box is written.
  checkContext(context);
  Job job;
  prepare(job, context, request, true);
  if (range.start < 0 || range.start > range.stop || range.stop > grid.length()) {
    refuse("start and stop are ", range.start, " and ", range.stop, "; expected a range within the ", grid.length(),
           " TADs");
  }
  const ViewLayout y(request.y.shapeInfo);
  const ViewLayout z = ViewLayout(request.z.shapeInfo).squeezed();
  const bool splitsBoth = !request.allPairs && std::ranges::equal(x.extents, y.extents);
  for (LongType start = range.start; start < range.stop;) {
    const sd::Shape box = largestBox(grid.extents, start, range.stop);
    LongType count = 1;
    for (const LongType extent : box) count *= extent;

    const Part xPart(request.x.data, x, kept, box, start);
    const Part yPart(request.y.data, y, splitsBoth ? kept : 0, box, start);
    const Part zPart =
        request.allPairs ? Part(request.z.data, z, 1, count, start) : Part(request.z.data, z, ~AxisSet{0}, box, start);
    Request part = request;
    part.x = xPart.operand();
    part.y = yPart.operand();
    part.z = zPart.operand();
    reduce(context, part);
    start += count;
  }
}

}  // namespace tadpole::legacy
