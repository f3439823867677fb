#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "regress/table/detail/as_table.hpp"
#include "regress/tree/boosting_options.hpp"
#include "regress/tree/detail/boosting/feature_encoding.hpp"

// Resolves the options that refer to columns.
namespace regress::detail::boosting {

/// A flag per feature.
using FeatureMask = SignedVector<std::uint8_t>;

inline void check_column_index(ErrorContext context, std::string_view option, Index index,
                               Index feature_count) {
  if (index < 0 || index >= feature_count)
    fail(context, option, " contains the index ", index, " but X has ", feature_count, " columns");
}

/// The indices of the columns `names`, which are matched as in a `Table`.
template <class Real = double>
Indices find_columns(ErrorContext context, std::string_view option, const Names& names,
                     const Features& features) {
  if (names.empty()) return {};
  if (features.names.empty()) fail(context, option, " contains names but the columns of X have none");
  NameIndex name_index;
  for (const std::string& name : features.names) name_index.add(name);
  Indices indices;
  for (const std::string& name : names) {
    const auto index = name_index.find(name);
    if (!index) fail(context, option, " contains ", format_quoted(name), ", which is not a column of X");
    indices.push_back(static_cast<Index>(*index));
  }
  return indices;
}

/// The categories of `column` in rows of positive weight, without the missing value.
template <class Real = double>
Categories find_categories(ErrorContext context, std::string_view name, const Column& column,
                           Weights weights) {
  const Categories observed = count_categories<Real>(context, name, column, weights).categories;
  Categories categories;
  for (std::size_t k = 0; k < observed.spellings.size(); ++k) {
    if (observed.is_numeric() ? is_nan(observed.values[k]) : observed.spellings[k].empty()) continue;
    categories.spellings.push_back(observed.spellings[k]);
    if (observed.is_numeric()) categories.values.push_back(observed.values[k]);
  }
  categories.build_index();
  return categories.size() > 0 ? categories : observed;  // A model file needs at least one category.
}

/// The encodings of the text columns of `X`, and of those in the option `categorical_features`.
template <class Real = double>
FeatureEncodings fit_encodings(ErrorContext context, const Options& options, const TrainingTable& X,
                               Weights weights) {
  constexpr std::string_view option = "categorical_features";
  FeatureMask is_listed(X.features.count);
  for (const Index j : find_columns(context, option, options.categorical_features.names, X.features))
    is_listed[j] = 1;
  for (const Index j : options.categorical_features.indices) {
    check_column_index(context, option, j, X.features.count);
    is_listed[j] = 1;
  }
  const SignedSpan names(X.table.names());
  FeatureEncodings encodings;
  for (Index j = 0; j < X.features.count; ++j) {
    if (is_listed[j] != 0 || X.table.column(context, names[j]).type == ColumnType::text)
      encodings.push_back({j});
  }
  for_each_column(10 * X.table.rows(), encodings.size(), [&](std::size_t k) {
    const std::string& name = names[encodings[k].feature];
    encodings[k].categories = find_categories<Real>(context, name, X.table.column(context, name), weights);
    if (const Index count = encodings[k].get_category_count(); count > options.max_bins) {
      fail(context, "column ", format_quoted(name), " has ", count, " categories but max_bins is ",
           options.max_bins, "; drop the column, merge its rare categories, or use OneHotEncoder");
    }
  });
  return encodings;
}

/// The options `monotonic_cst` and `interaction_cst`, for one data set.
struct Constraints {
  SignedVector<int> monotonic_signs;  ///< Per feature.

  /// Empty without interaction constraints. Otherwise every feature is in a group.
  SignedVector<Indices> interaction_groups;
};

template <class Real = double>
SignedVector<int> resolve_monotonic_signs(ErrorContext context, const MonotonicConstraints& constraints,
                                          const Features& features, const FeatureEncodings& encodings) {
  constexpr std::string_view option = "monotonic_cst";
  SignedVector<int> signs(features.count);
  if (constraints.signs.empty()) return signs;
  const Indices columns = constraints.names.empty()
                              ? make_iota(features.count)
                              : find_columns(context, option, constraints.names, features);
  if (constraints.signs.size() != columns.size())
    fail(context, option, " has ", constraints.signs.size(), " values for ", columns.size(), " columns");
  for (std::size_t k = 0; k < columns.size(); ++k) {
    const int sign = constraints.signs[k];
    if (sign < -1 || sign > 1)
      fail(context, option, " contains ", sign, " but each value must be -1, 0 or 1");
    if (sign != 0 && find_encoding(encodings, columns[k]) != nullptr)
      fail(context, option, " constrains column ", columns[k], ", which is categorical");
    signs[columns[k]] = sign;
  }
  return signs;
}

/// As in scikit-learn, the features that are in no group form one more.
template <class Real = double>
SignedVector<Indices> resolve_interaction_groups(ErrorContext context,
                                                 const std::vector<Indices>& listed_groups,
                                                 Index feature_count) {
  SignedVector<Indices> groups;
  if (listed_groups.empty()) return groups;
  FeatureMask is_listed(feature_count);
  for (const Indices& group : listed_groups) {
    for (const Index j : group) {
      check_column_index(context, "interaction_cst", j, feature_count);
      is_listed[j] = 1;
    }
    groups.push_back(group);
  }
  Indices& unlisted = groups.emplace_back();
  for (Index j = 0; j < feature_count; ++j) {
    if (is_listed[j] == 0) unlisted.push_back(j);
  }
  return groups;
}

}  // namespace regress::detail::boosting
