#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

#include "regress/data/dataset.hpp"
#include "regress/data/feature_names.hpp"
#include "regress/data/tile_loops.hpp"
#include "regress/numeric/columns.hpp"
#include "regress/table/detail/zero_source.hpp"
#include "regress/table/table.hpp"

// Every input form as a table, for the steps that work column by column and accept text.
namespace regress::detail {

/// A copy of `X`, whatever its values.
inline Table copy_to_table(ErrorContext context, const RowSource& X, const Names& names) {
  std::vector<Column> columns(names.size());
  for (Column& column : columns) {
    column.row_count = X.rows();
    column.allocate_numbers();
  }
  parallel_tiles(X, static_cast<double>(X.cols()), [&](Range rows, Scratch& scratch) {
    const ConstTile tile = X.tile(rows, scratch);
    for (Index j = 0; j < X.cols(); ++j)
      std::copy_n(column(tile, j), rows.size, columns.data()[j].numbers.data() + rows.first);
  });
  Table table;
  for (std::size_t j = 0; j < names.size(); ++j) table.append(context, names[j], std::move(columns[j]));
  return table;
}

/// The argument of `fit`. Unnamed columns are called "x0", "x1" and so on in `table`.
struct TrainingTable {
  Features features;
  Table table;
};

template <class Data>
TrainingTable make_training_table(ErrorContext context, const Data& X) {
  if constexpr (std::is_same_v<Data, Table>) {
    [[maybe_unused]] const Input size_check(context, "X", ZeroSource(X.rows(), X.cols()));
    return {{X.cols(), X.names()}, X};
  } else {
    const Input input(context, "X", X);
    const Features features = get_features(*input);
    return {features, copy_to_table(context, *input, resolve_input_names(context, features))};
  }
}

/// `X` for a fitted step: a table in which the `resolve_input_names` of `fitted` find their columns.
template <class Data>
Table make_prediction_table(ErrorContext context, const Data& X, const Features& fitted) {
  if constexpr (std::is_same_v<Data, Table>) {
    if (!fitted.names.empty()) return make_training_table(context, X).table;
  }
  return copy_to_table(context, *Input(context, X, fitted), resolve_input_names(context, fitted));
}

}  // namespace regress::detail
