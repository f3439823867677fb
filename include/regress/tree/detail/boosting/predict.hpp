#pragma once

#include <algorithm>
#include <array>

#include "regress/core/function_ref.hpp"
#include "regress/data/tile_loops.hpp"
#include "regress/estimator/transform_one.hpp"
#include "regress/tree/detail/boosting/ensemble.hpp"

// Every path adds the trees in the same order, so a row's prediction has the same bits in any batch.
namespace regress::detail::boosting {

template <class Real>
double finalize_prediction(ErrorContext context, const Ensemble<Real>& model, double sum) {
  const double prediction = model.link == Link::identity ? sum : model.apply_inverse_link(sum);
  if (!is_finite(prediction)) fail(context, "the prediction overflows; scale the data down");
  return prediction;
}

/// The predictions for the encoded rows `X`.
template <class Real>
Vector<Real> predict_rows(ErrorContext context, const Ensemble<Real>& model, const RowSource& X) {
  constexpr Index min_kernel_rows = 16;  // The kernel always processes a complete block.
  auto predictions = make_uninitialized<Vector<Real>>(X.rows());
  const auto predict_block = [&](Range rows, Scratch& scratch) {
    const ConstTile tile = X.tile(rows, scratch);
    const RowBlock block{rows.first, tile, detect_missing_values(context, "X", X, rows.first, tile)};
    double* const sums = predictions.data() + rows.first;
    std::fill_n(sums, rows.size, model.baseline);
    if (rows.size >= min_kernel_rows && !model.quantized_trees.empty()) {
      model.quantized_trees.add_leaf_values(block, scratch, sums);
    } else {
      for (const TreeStructure& tree : model.trees)
        for_each_leaf(tree, block, [&](Index i, const TreeNode& leaf) { sums[i] += leaf.value; });
    }
    for (Index i = 0; i < rows.size; ++i) sums[i] = finalize_prediction(context, model, sums[i]);
  };
  parallel_tiles(X, static_cast<double>(X.cols() + 4 * std::ssize(model.trees)), predict_block,
                 LeafKernel::row_count);
  return predictions;
}

/// One encoded row. It stores its first values on the stack, and encodes the others at each access.
template <class Real = double>
class EncodedRow {
 public:
  /// Throws at an infinity, and at text in a numeric feature.
  EncodedRow(ErrorContext context, const Ensemble<Real>& model, FunctionRef<Cell(Index)> get_cell)
      : context_(context), model_(model), get_cell_(get_cell) {
    for (Index j = 0; j < model.features.count; ++j) {
      const double value = encode(j);
      if (j < cache_size) cache_.data()[j] = value;
      has_missing_values_ |= detect_missing_value(context, j, value);
    }
  }

  bool has_missing_values() const { return has_missing_values_; }
  double operator[](Index j) const { return j < cache_size ? cache_.data()[j] : encode(j); }

 private:
  static constexpr Index cache_size = 1024;

  REGRESS_NOINLINE double encode(Index j) const {
    const Cell cell = get_cell_(j);
    const FeatureEncoding* const encoding = find_encoding(model_.encodings, j);
    if (encoding != nullptr && encoding->categories) {
      SpellingBuffer buffer;
      return encoding->encode_category(context_, model_.features, CellValue::from_cell(cell, buffer), 0,
                                       false);
    }
    const double value = get_cell_number(context_, cell, j);
    return encoding != nullptr ? encoding->apply_missing_range(value) : value;
  }

  ErrorContext context_;
  const Ensemble<Real>& model_;
  FunctionRef<Cell(Index)> get_cell_;
  bool has_missing_values_ = false;
  std::array<double, cache_size> cache_;
};

/// The prediction for the row whose cell j is `get_cell(j)`. It allocates nothing.
template <class Real>
double predict_row(ErrorContext context, const Ensemble<Real>& model, FunctionRef<Cell(Index)> get_cell) {
  const EncodedRow<Real> row(context, model, get_cell);
  double sum = model.baseline;
  for_each_tree_leaf(model.trees, row, row.has_missing_values(),
                     [&](const TreeNode& leaf) { sum += leaf.value; });
  return finalize_prediction(context, model, sum);
}

#ifdef REGRESS_COMPILED
extern template Vec predict_rows(ErrorContext, const Ensemble<>&, const RowSource&);
extern template double predict_row(ErrorContext, const Ensemble<>&, FunctionRef<Cell(Index)>);
#endif

}  // namespace regress::detail::boosting
