// Reductions of data that is never in one place: each block of rows updates a partial result, and partials merge.
#pragma once

#include <engine/reduce.h>
#include <ops/op_table.h>

#include <cstddef>
#include <optional>

namespace tadpole {

/// The state of a reduction over some rows of an array that is split along axis 0. Blocks and merges may come in any
/// order: indices and counts are those of the whole array, and floats keep their error bound. It lives on the host.
/// Bad input throws std::invalid_argument and leaves the partial as it was.
class SD_LIB_EXPORT Partial {
 public:
  /// An op of one operand over no rows yet. `like` is the shapeInfo of any block; `dims` must include axis 0.
  Partial(Family family, int opNum, const LongType* like, std::span<const LongType> dims = {},
          std::span<const Number> parameters = {}, bool skipNan = false);

  /// The same for the k largest or smallest elements.
  static Partial topK(LongType k, bool largest, const LongType* like, std::span<const LongType> dims = {},
                      bool skipNan = false);

  /// Takes in a block that starts at row `firstRow` of the whole. Refuses rows that it has already.
  void update(Input block, LongType firstRow, int threads = 0);

  /// Takes in another partial of the same reduction. Refuses rows that it has already.
  void merge(const Partial& other);

  /// How many it has taken in.
  LongType rows() const;

  /// The dense shapeInfo of what `finish` writes, in the type that the library picks.
  std::vector<LongType> outputShapeInfo(bool ofCompanion = false) const;

  /// Writes the result so far, as `reduce` would. For top-k, z gets the indices and the companion the values.
  void finish(Result z, Result companion = {}) const;

  /// For transport between processes that run one version of the library, and not for storage.
  std::vector<std::byte> serialize() const;
  static Partial deserialize(std::span<const std::byte> bytes);

 private:
  /// What partials that merge have in common.
  struct Terms {
    Family family;
    int opNum;
    std::optional<LongType> k;
    DataType type;
    std::vector<LongType> extents;  ///< With 0 rows.
    uint64_t reducedAxes;
    std::vector<Number> parameters;
    bool skipNan;
  };
  struct RowRange {
    LongType first;
    LongType end;
  };
  class Reduction;
  class Ranking;

  explicit Partial(Terms terms);
  static Terms termsOf(Family family, int opNum, const LongType* like, std::span<const LongType> dims,
                       std::span<const Number> parameters, bool skipNan);

  const OpDefinition& op() const { return findOp(terms_.family, terms_.opNum); }
  std::vector<LongType> dims() const;
  std::vector<LongType> keptExtents() const;
  LongType outputs() const;
  /// The elements of one TAD that so many rows hold.
  LongType lengthOf(LongType rowCount) const;
  LongType endRow() const { return ranges_.empty() ? 0 : ranges_.back().end; }
  std::vector<RowRange> rangesWith(std::span<const RowRange> more, const char* name) const;
  std::vector<LongType> termWords() const;
  size_t stateWords() const;

  Terms terms_;
  std::vector<RowRange> ranges_;  ///< In order, and not touching.
  std::vector<LongType> state_;
};

}  // namespace tadpole
