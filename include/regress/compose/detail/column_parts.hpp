#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "regress/compose/detail/run_steps.hpp"
#include "regress/data/feature_names.hpp"
#include "regress/data/tile_loops.hpp"
#include "regress/estimator/transform_one.hpp"
#include "regress/table/table.hpp"

namespace regress {

/// Used instead of a transformer: copies the numeric columns unchanged.
struct Passthrough {};

/// A transformer and its input columns, by name or by index.
template <class Step>
struct ColumnPart {
  Names names = {};
  Indices positions = {};
  Step transformer = {};
};

template <class Step>
ColumnPart<Step> on(Names names, Step transformer) {
  return {std::move(names), {}, std::move(transformer)};
}

template <std::convertible_to<std::string_view> Name, class Step>
ColumnPart<Step> on(const Name& name, Step transformer) {
  return on(Names{std::string(name)}, std::move(transformer));
}

template <class Step>
ColumnPart<Step> on(std::initializer_list<Index> positions, Step transformer) {
  return {{}, positions, std::move(transformer)};
}

template <std::same_as<Indices> Positions, class Step>
ColumnPart<Step> on(Positions positions, Step transformer) {
  return {{}, std::move(positions), std::move(transformer)};
}

namespace detail {

template <class Step>
inline constexpr bool passes_through = std::is_same_v<std::remove_cvref_t<Step>, Passthrough>;

/// The input and output columns of a part of a fitted `ColumnTransformer`. A part without inputs is never
/// run.
struct PartColumns {
  Indices inputs = {};
  Range outputs = {};

  /// The entries of `all`, which has one per column of X, for this part's inputs.
  template <class Values>
  REGRESS_NOINLINE Values select_inputs(const Values& all) const {
    Values selected;
    for (const Index j : inputs) selected.push_back(all.data()[j]);
    return selected;
  }
};

template <class Step>
Indices resolve_column_indices(ErrorContext context, const Table& X, const ColumnPart<Step>& part) {
  if constexpr (!passes_through<Step>) static_assert(check_transformer<Step>());
  Indices indices = part.positions;
  for (const Index j : indices) {
    if (j < 0 || j >= X.cols()) fail(context, "there is no column ", j, " among the ", X.cols(), " of X");
  }
  for (const std::string& name : part.names) indices.push_back(X.get_column_index(context, name));
  return indices;
}

REGRESS_NOINLINE inline Indices find_unused_columns(const std::vector<PartColumns>& parts, Index count) {
  std::vector<char> used(static_cast<std::size_t>(count));
  for (const PartColumns& part : parts) {
    for (const Index j : part.inputs) used.data()[j] = 1;
  }
  Indices unused;
  for (Index j = 0; j < count; ++j) {
    if (used.data()[j] == 0) unused.push_back(j);
  }
  return unused;
}

inline void require_part_column_count(ErrorContext context, Index column_count, const PartColumns& columns) {
  if (column_count != columns.outputs.size) {
    fail(context, "a transformer returned ", column_count, " columns, but ", columns.outputs.size, " in fit");
  }
}

/// Copies the `output` of a part to its columns of `out`. `allows_missing` keeps NaN for a later imputer.
template <class Dense>
void copy_part_output(ErrorContext context, const RowSource& output, const PartColumns& columns,
                      bool allows_missing, Dense& out) {
  require_part_column_count(context, output.cols(), columns);
  parallel_tiles(output, static_cast<double>(output.cols()), [&](Range rows, Scratch& scratch) {
    const ConstTile tile = output.tile(rows, scratch);
    if (!allows_missing) require_finite(context, "X", output, rows.first, tile);
    out.block(rows.first, columns.outputs.first, rows.size, tile.cols()) =
        tile.template cast<typename Dense::Scalar>();
  });
}

/// The names of a part's outputs: its own, or else their indices in the concatenated output.
template <class Step>
Names get_part_names(const Step& step, const PartColumns& columns, const Names& names_in) {
  Names names = passes_through<Step> ? columns.select_inputs(names_in)
                                     : get_step_names(step, columns.select_inputs(names_in));
  if (std::ssize(names) == columns.outputs.size) return names;
  names = make_default_names(columns.outputs.end());
  return {names.begin() + columns.outputs.first, names.end()};
}

/// The output of a part for its cells of `row`.
template <class Step>
std::span<const double> transform_part_row(ErrorContext context, const Step& step, const Features& features,
                                           const PartColumns& columns, std::span<const Cell> row,
                                           Workspace& workspace) {
  const std::span<Cell> cells = workspace.cells(std::ssize(columns.inputs));
  std::transform(columns.inputs.begin(), columns.inputs.end(), cells.begin(),
                 [&](Index j) { return row.data()[j]; });
  try {
    const std::span<const Cell> in = cells;
    if constexpr (passes_through<Step>) {
      return as_numbers(context, in, workspace);
    } else {
      const std::span<const double> out =
          as_numbers(context, transform_one(context, step, in, workspace), workspace);
      require_part_column_count(context, std::ssize(out), columns);
      return out;
    }
  } catch (const InvalidArgument& error) {
    if constexpr (ReadsTables<Step>) throw;
    // The step's error has an index into its own inputs, so append their names.
    throw InvalidArgument(
        concat(error.what(), " (the index refers to the columns ",
               format_name_list(columns.select_inputs(resolve_input_names(context, features))), ")"));
  }
}

/// Calls `visitor` on the columns `X` in the form that `Step` accepts.
template <class Step, class Visitor>
auto visit_part_input(ErrorContext context, const Table& X, const Visitor& visitor) {
  if constexpr (ReadsTables<Step>) {
    return visitor(X);
  } else {
    return visitor(*Input(context, "X", X));
  }
}

/// Calls `visitor` on the output of the fitted `step` for `X`, as a `RowSource`.
template <class Step, class Visitor>
auto visit_part_output(ErrorContext context, const Step& step, const Table& X, const Visitor& visitor) {
  return visit_part_input<Step>(context, X, [&](const auto& input) {
    if constexpr (passes_through<Step>) {
      return visitor(input);
    } else {
      return visit_output({context}, step, input,
                          [&](const auto& output) { return visitor(*Input(context, "X", output)); });
    }
  });
}

/// Returns the number of output columns of the part.
template <class Step>
Index fit_part(ErrorContext context, Step& step, const Table& X, [[maybe_unused]] Weights weights) {
  if constexpr (!passes_through<Step>) {
    visit_part_input<Step>(context, X,
                           [&](const auto& input) { fit_transformer(context, step, input, weights); });
  }
  if constexpr (ReadsRowSources<Step>) {
    return step.n_features_out();
  } else {
    return visit_part_output(context, step, X, [](const RowSource& output) { return output.cols(); });
  }
}

#ifdef REGRESS_COMPILED
extern template void copy_part_output(ErrorContext, const RowSource&, const PartColumns&, bool, Mat&);
#endif

}  // namespace detail
}  // namespace regress
