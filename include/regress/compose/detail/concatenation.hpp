#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "regress/compose/detail/column_parts.hpp"
#include "regress/data/stored_source.hpp"
#include "regress/solvers/categorical/source.hpp"

namespace regress::detail {

/// Joins the outputs of the parts of a `ColumnTransformer`. Dense columns are copied, and one-hot columns
/// stay codes.
template <class Real = double>
class Concatenation {
 public:
  Concatenation(ErrorContext context, Index row_count)
      : context_(context), blocks_{row_count}, dense_(row_count, 0) {}

  /// The arguments are as for `copy_part_output`.
  void append(const RowSource& output, const PartColumns& columns, bool allows_missing) {
    require_part_column_count(context_, output.cols(), columns);
    const Index first = columns.outputs.first;
    const ColumnBlocks* const blocks = output.blocks();
    if (blocks == nullptr) return append_dense(output, first, make_iota(output.cols()), allows_missing);
    for (const Factor& factor : blocks->factors)
      blocks_.factors.push_back({factor.codes, factor.level_count, first + factor.first_column});
    if (blocks->dense) append_dense(*blocks->dense, first, blocks->dense_columns, allows_missing);
  }

  /// No other call may follow.
  OwnedSource release_source(NamesProvider get_names = {}) {
    if (blocks_.factors.empty())
      return std::make_unique<StoredSource>(std::move(dense_), std::move(roundings_), std::move(get_names));
    if (dense_.cols() > 0)
      blocks_.dense = std::make_shared<StoredSource>(std::move(dense_), std::move(roundings_));
    return make_categorical_source<Real>(std::move(blocks_), std::move(get_names));
  }

 private:
  void append_dense(const RowSource& values, Index first, const Indices& columns, bool allows_missing) {
    const Range added{dense_.cols(), values.cols()};
    check_allocation_size(context_, "the transformed X", dense_.rows(), added.end());
    dense_.conservativeResize(Eigen::NoChange, added.end());
    request_huge_pages(dense_.data(), static_cast<std::size_t>(dense_.size()) * sizeof(Real));
    copy_part_output(context_, values, {.outputs = added}, allows_missing, dense_);
    for (const Index j : columns) blocks_.dense_columns.push_back(first + j);
    for (Index j = 0; j < values.cols(); ++j) roundings_.push_back(values.rounding(j));
  }

  ErrorContext context_;
  ColumnBlocks blocks_;
  Matrix<Real> dense_;
  std::vector<Rounding> roundings_;
};

#ifdef REGRESS_COMPILED
extern template class Concatenation<double>;
#endif

}  // namespace regress::detail
