#pragma once

#include <algorithm>
#include <concepts>
#include <iterator>
#include <span>
#include <string_view>
#include <variant>

#include "regress/core/concepts.hpp"
#include "regress/core/workspace.hpp"
#include "regress/data/single_row.hpp"
#include "regress/estimator/transform_tiles.hpp"

// Transforms one row with any step, without allocating. A step that accepts text has the members
//
//     std::span<const double or Cell> transform_one(std::span<const Cell> row, Workspace&) const;
//     Index workspace_size() const;   // the number of values that it takes from the workspace
namespace regress::detail {

/// An entry of a braced row. Unlike a `Cell`, it can be written as an integer.
struct BracedCell {
  Cell cell;

  template <Number Value>
  BracedCell(Value number) : cell(static_cast<double>(number)) {}

  template <std::convertible_to<Cell> Text>
    requires(!Number<Text>)
  BracedCell(const Text& text) : cell(text) {}

  operator Cell() const { return cell; }
};

/// One sample with text: a contiguous range of `Cell`.
template <class T>
concept CellRow = !NumericRow<T> && requires(const T& row) {
  std::size(row);
  { *std::data(row) } -> std::convertible_to<Cell>;
};

template <class T>
concept AnyRow = NumericRow<T> || CellRow<T>;

template <AnyRow Row>
Cell get_row_cell(const Row& row, Index j) {
  if constexpr (NumericRow<Row>) {
    return static_cast<double>(get_element(row, j));
  } else {
    return std::data(row)[j];
  }
}

/// The number in `cell`, which is element `j` of a row. Throws if it is text.
inline double get_cell_number(ErrorContext context, const Cell& cell, Index j) {
  if (const auto* text = std::get_if<std::string_view>(&cell))
    fail(context, "row(", j, ") is the text \"", *text, "\" but must be a number");
  return std::get<double>(cell);
}

template <AnyRow Row>
std::span<const Cell> as_cells(const Row& row, [[maybe_unused]] Workspace& workspace) {
  if constexpr (!EigenDense<Row> && std::convertible_to<const Row&, std::span<const Cell>>) {
    return row;
  } else {
    const std::span<Cell> cells = workspace.cells(std::ssize(row));
    const auto& values = evaluate_row(row);
    for (Index j = 0; j < std::ssize(row); ++j) cells.data()[j] = get_row_cell(values, j);
    return cells;
  }
}

template <AnyRow Row>
std::span<const double> as_numbers([[maybe_unused]] ErrorContext context, const Row& row,
                                   [[maybe_unused]] Workspace& workspace) {
  if constexpr (!EigenDense<Row> && std::convertible_to<const Row&, std::span<const double>>) {
    return row;
  } else {
    const std::span<double> numbers = workspace.numbers(std::ssize(row));
    const auto& values = evaluate_row(row);
    for (Index j = 0; j < std::ssize(row); ++j)
      numbers.data()[j] = get_cell_number(context, get_row_cell(values, j), j);
    return numbers;
  }
}

/// `values` as a matrix of one row.
inline ConstTile view_as_row(std::span<const double> values) {
  return {values.data(), 1, std::ssize(values), Eigen::OuterStride<>(1)};
}

inline void require_row_length(ErrorContext context, Index length, Index feature_count) {
  if (length != feature_count) {
    fail(context, "the row has ", length, " values but the estimator was fitted on ", feature_count,
         " columns");
  }
}

/// Throws if `out`, which was computed from the row `in`, is not finite.
template <class Real = double>
void require_finite_output(ErrorContext context, std::span<const double> in, std::span<const double> out) {
  const Index j = find_non_finite(out.data(), std::ssize(out));
  if (j == std::ssize(out)) return;
  if (const Index k = find_non_finite_index(in); k < std::ssize(in)) {
    fail(context, "row(", k, ") is ", non_finite_name(in.data()[k]), "; every value must be finite");
  }
  fail(context, "transforming the row makes output column ", j, " ", non_finite_name(out.data()[j]),
       "; if it overflows, scale the features first");
}

/// The maximum number of values that `transform_one` takes from the workspace for `step`, on a row of
/// `feature_count` values.
template <class Step>
Index get_transform_workspace_size(const Step& step, Index feature_count) {
  if constexpr (requires { step.workspace_size(); }) {
    return feature_count + step.workspace_size();
  } else if constexpr (RowwiseTransformer<Step>) {
    return feature_count + static_cast<Index>(step.n_features_out());
  } else {
    return feature_count;
  }
}

/// The output of `step` for `row`, as a span of numbers or cells. A user's step that is not row-wise
/// allocates.
template <class Step, AnyRow Row>
auto transform_one([[maybe_unused]] ErrorContext context, const Step& step, const Row& row,
                   Workspace& workspace) {
  if constexpr (requires { step.transform_one(row, workspace); }) {
    return step.transform_one(row, workspace);
  } else if constexpr (requires { step.workspace_size(); }) {
    return step.transform_one(as_cells(row, workspace), workspace);
  } else {
    const std::span<const double> in = as_numbers(context, row, workspace);
    if constexpr (ReadsRowSources<Step>) require_row_length(context, std::ssize(in), step.n_features_in());
    std::span<double> out;
    if constexpr (RowwiseTransformer<Step>) {
      out = workspace.numbers(static_cast<Index>(step.n_features_out()));
      step.transform_rows(view_as_row(in), Tile(out.data(), 1, std::ssize(out), Eigen::OuterStride<>(1)));
      require_finite_output(context, in, out);
    } else {
      const Mat sample = view_as_row(in);
      const Mat result = copy_tiles(context, *Input(context, "the transformed row", step.transform(sample)));
      out = workspace.numbers(result.size());
      std::copy_n(result.data(), result.size(), out.begin());
    }
    return std::span<const double>(out);
  }
}

#ifdef REGRESS_COMPILED
extern template void require_finite_output(ErrorContext, std::span<const double>, std::span<const double>);
#endif

}  // namespace regress::detail
