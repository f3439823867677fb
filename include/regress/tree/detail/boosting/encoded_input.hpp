#pragma once

#include <optional>
#include <type_traits>

#include "regress/table/detail/as_table.hpp"
#include "regress/tree/detail/boosting/feature_encoding.hpp"

namespace regress::detail::boosting {

/// The values of `column` that the trees read.
template <class Real = double>
Vector<Real> encode_column(ErrorContext context, const Features& features, const FeatureEncoding& encoding,
                           std::string_view name, const Column& column) {
  Vector<Real> values = make_uninitialized<Vector<Real>>(column.row_count);
  if (!encoding.categories) {
    if (!column.has_numbers()) column.fail_not_numbers(context, name);
    for (Index i = 0; i < values.size(); ++i) values[i] = encoding.apply_missing_range(column.numbers[i]);
    return values;
  }
  // `map_cells` caches an index per distinct cell.
  SignedVector<Real> distinct_values;
  map_cells(
      column,
      [&](const CellValue& cell, Index row) {
        distinct_values.push_back(
            encoding.encode_category(context, features, cell, row, column.has_numbers()));
        return distinct_values.size() - 1;
      },
      [&](Index row, Index k) { values[row] = distinct_values[k]; });
  return values;
}

/// The columns of `X` that match `features`, encoded. Columns without an encoding are shared, not copied.
template <class Real = double>
Table encode_table(ErrorContext context, const Table& X, const Features& features,
                   const FeatureEncodings& encodings) {
  Table table = features.names.empty() ? X : X.select(context, features.names);
  [[maybe_unused]] const Input validated_shape(context, ZeroSource(table.rows(), table.cols()), features);
  const Names names = table.names();
  std::vector<Vector<Real>> columns(encodings.size());
  for_each_column(10 * table.rows(), encodings.size(), [&](std::size_t k) {
    const std::string& name = SignedSpan(names)[encodings[k].feature];
    columns[k] = encode_column<Real>(context, features, encodings[k], name, table.column(context, name));
  });
  for (std::size_t k = 0; k < encodings.size(); ++k)
    table.set(SignedSpan(names)[encodings[k].feature], std::exchange(columns[k], {}));
  return table;
}

#ifdef REGRESS_COMPILED
extern template Table encode_table(ErrorContext, const Table&, const Features&, const FeatureEncodings&);
#endif

/// A user's X as the numeric matrix that the trees read. It must not outlive the data.
template <class Real = double>
class EncodedInput {
 public:
  template <class Data>
  EncodedInput(ErrorContext context, const Data& X, const Features& features,
               const FeatureEncodings& encodings) {
    if (encodings.empty()) {
      input_.emplace(context, X, features);
      return;
    }
    if constexpr (std::is_same_v<Data, Table>) {
      table_ = encode_table<Real>(context, X, features, encodings);
    } else {
      const Table copy = make_prediction_table(context, *Input(context, X, features), features);
      table_ = encode_table<Real>(context, copy, features, encodings);
    }
    input_.emplace(context, "X", table_);
  }

  const RowSource& operator*() const { return **input_; }  // NOLINT(bugprone-unchecked-optional-access)

 private:
  Table table_;
  std::optional<Input> input_;
};

}  // namespace regress::detail::boosting
