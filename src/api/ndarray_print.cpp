// Prints an NDArray in nested brackets, with its columns aligned.
#include <array/NDArray.h>

#include <charconv>
#include <cmath>
#include <ostream>

namespace sd {
namespace {

constexpr LongType kMostUnabridged = 1000;
constexpr LongType kShownAtEachEnd = 3;

/// The shortest text that reads back as the same T.
template <class T>
std::string format(T value) {
  std::array<char, 32> text{};
  char* const end = text.data() + text.size();
  if constexpr (std::is_same_v<T, bool>) {
    return value ? "true" : "false";
  } else if constexpr (std::is_arithmetic_v<T>) {
    if (std::isnan(value)) return "nan";
    return {text.data(), std::to_chars(text.data(), end, value).ptr};
  } else {
    const float exact = value;
    for (int digits = 1; std::isfinite(exact) && exact != std::trunc(exact); ++digits) {
      float shorter = 0;
      std::from_chars(text.data(), std::to_chars(text.data(), end, exact, std::chars_format::general, digits).ptr,
                      shorter);
      if (T(shorter).bits == value.bits) return format(shorter);
    }
    return format(exact);
  }
}

/// An element and the punctuation before it.
struct Cell {
  std::string before;
  std::string value;
};

class Printer {
 public:
  explicit Printer(bool abridged) : abridged_(abridged) {}

  void add(const NDArray& array, int depth) {
    if (array.rankOf() == 0) {
      const auto read = [&]<class T>(std::type_identity<T>) { return format(array.item<T>()); };
      cells_.push_back({std::move(pending_), tadpole::visitType(array.dataType(), read)});
      pending_.clear();
      return;
    }
    std::string separator(1, ',');
    separator.append(array.rankOf() - 1, '\n').append(array.rankOf() == 1 ? 1 : depth + 1, ' ');
    const LongType extent = array.sizeAt(0);
    pending_ += '[';
    for (LongType i = 0; i < extent; ++i) {
      if (i > 0) pending_ += separator;
      if (abridged_ && i == kShownAtEachEnd && extent > 2 * kShownAtEachEnd) {
        pending_ += "..." + separator;
        i = extent - kShownAtEachEnd;
      }
      add(array[i], depth + 1);
    }
    pending_ += ']';
  }

  std::string text(bool aligned) const {
    size_t width = 0;
    for (const Cell& cell : cells_) width = std::max(width, cell.value.size());
    std::string result;
    for (const Cell& cell : cells_) {
      result.append(cell.before).append(aligned ? width - cell.value.size() : 0, ' ').append(cell.value);
    }
    return result + pending_;
  }

 private:
  bool abridged_;
  std::vector<Cell> cells_;
  std::string pending_;
};

}  // namespace

std::string NDArray::toString() const {
  if (isEmpty()) return "[]";
  const bool abridged = lengthOf() > kMostUnabridged;
  Printer printer(abridged);
  // Of a large array on a GPU, only the elements that are shown come over.
  printer.add(abridged ? *this : toHost(), 0);
  return printer.text(rankOf() > 1);
}

std::ostream& operator<<(std::ostream& stream, const NDArray& array) { return stream << array.toString(); }

}  // namespace sd
