#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <span>
#include <type_traits>

#include "regress/core/scratch.hpp"
#include "regress/core/tiles.hpp"

namespace regress::detail {

/// A bound on the representation error of a column's values: `unit * (|value| + offset)`. It determines the
/// rank tolerance. `offset` is the shift that earlier steps subtracted, in the column's current units.
struct Rounding {
  double unit = std::numeric_limits<double>::epsilon() / 2;
  double offset = 0;

  /// Whether the column is a product with a redundant factor: one that equals a linear function of other
  /// features up to the error `unit`.
  bool is_redundant = false;

  /// The rounding for a penalized fit, in which redundant columns have coefficients like any other.
  Rounding ignore_redundancy() const { return is_redundant ? Rounding{} : *this; }
};

/// The rounding of values stored as `Element`, and read as `double`.
template <class Element>
constexpr Rounding get_rounding() {
  if constexpr (std::is_same_v<Element, float>) return {.unit = std::numeric_limits<float>::epsilon() / 2.0};
  return {};
}

class SparseSource;
struct ColumnBlocks;

/// A matrix that solvers read in blocks of `double`: in any order, repeatedly, and concurrently.
class RowSource {
 public:
  RowSource(Index rows, Index cols) : rows_(rows), cols_(cols) {}
  RowSource(const RowSource&) = delete;
  RowSource& operator=(const RowSource&) = delete;
  virtual ~RowSource() = default;

  Index rows() const { return rows_; }
  Index cols() const { return cols_; }

  /// Returns a view of the block if the data is column-major `double`, and otherwise a copy in `scratch`. The
  /// values are not validated.
  virtual ConstTile block(Range rows, Range cols, Scratch& scratch) const = 0;

  /// The block of `rows` with all columns.
  ConstTile tile(Range rows, Scratch& scratch) const { return block(rows, {0, cols_}, scratch); }

  /// Copies arbitrary `rows` to `out`, or returns false if the source has no fast random access.
  virtual bool gather(std::span<const Index> /*rows*/, Range /*cols*/, Tile /*out*/) const { return false; }

  /// Whether `block` never copies.
  virtual bool is_in_place() const { return false; }

  /// Whether the values are stored in one strided array, so that a further pass over them is cheap.
  virtual bool is_strided_array() const { return false; }

  /// The memory that reading `rows` will access, if known, for prefetching.
  virtual PrefetchRegion get_prefetch_region(Range /*rows*/) const { return {}; }

  /// The sparse interface, if the data is a sparse matrix; otherwise null.
  virtual const SparseSource* sparse() const { return nullptr; }

  /// The one-hot and the dense columns, if the former are stored as codes; otherwise null. Such a source is
  /// also sparse.
  virtual const ColumnBlocks* blocks() const { return nullptr; }

  /// A view of the transpose, if the data is row-major `double`.
  virtual std::optional<ConstTile> transposed() const { return std::nullopt; }

  /// A pointer to a row or a column, if each is stored separately as contiguous doubles; otherwise null.
  virtual const double* row_data(Index /*row*/) const { return nullptr; }
  virtual const double* column_data(Index /*col*/) const { return nullptr; }

  /// The low-order parts of `tile`, if the source computes its values in double-double.
  virtual std::optional<ConstTile> low_parts(Range /*rows*/, Scratch& /*scratch*/) const {
    return std::nullopt;
  }

  virtual Rounding rounding(Index /*col*/) const { return {}; }

  /// The column names; empty if there are none.
  virtual Names names() const { return {}; }

 private:
  Index rows_;
  Index cols_;
};

}  // namespace regress::detail
