#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "regress/data/feature_names.hpp"
#include "regress/preprocessing/detail/category_counts.hpp"
#include "regress/preprocessing/detail/column_encoding_fields.hpp"
#include "regress/preprocessing/detail/float32_rounding.hpp"

namespace regress::detail::boosting {

/// How a number is rounded before it is compared with the categories: as in scikit-learn, LightGBM or
/// XGBoost.
enum class CategoryRounding { none, trunc, floor_float32 };

/// Converts the cells of one feature to the values that the trees read: NaN for a missing value, the index of
/// a category, or the category count for an unknown one. Only imported models have a range or a rounding.
struct FeatureEncoding {
  Index feature = 0;
  std::optional<Categories> categories = {};
  std::vector<double> missing_range = {};  ///< Empty, or the closed interval of values that are missing.
  CategoryRounding rounding = CategoryRounding::none;

  Index get_category_count() const { return categories ? categories->size() : 0; }

  double apply_missing_range(const double& value) const {
    if (missing_range.empty() || !is_finite(value)) return value;
    return value >= missing_range[0] && value <= missing_range[1] ? missing_number : value;
  }

  /// Encodes a cell of a categorical feature. It allocates nothing, and returns an infinity unchanged.
  double encode_category(ErrorContext context, const Features& features, CellValue cell, Index row,
                         bool is_in_numeric_column) const {
    const Categories& known = *categories;  // NOLINT(bugprone-unchecked-optional-access)
    if (cell.number && known.is_numeric()) {
      const double value = apply_missing_range(*cell.number);
      if (!is_finite(value)) return value;
      cell.number = apply_rounding(value);
    }
    const Index category = known.find(cell, is_in_numeric_column);
    if (category >= 0) return static_cast<double>(category);
    if (cell.is_missing || (cell.number && is_nan(*cell.number))) return missing_number;
    if (category == Categories::not_found && (cell.has_source_spelling || known.is_numeric()))
      return static_cast<double>(known.size());

    const std::string name = SignedSpan(resolve_input_names(context, features))[feature];
    const double value = cell.number.value_or(0);
    if (category == Categories::ambiguous) fail_ambiguous_category(context, name, value, row);
    fail(context, "column ", format_quoted(name), " has the number ", value, " in row ", row,
         " but its categories are text; pass a Table, or a row with text");
  }

 private:
  double apply_rounding(double value) const {
    if (rounding == CategoryRounding::none) return value;
    return rounding == CategoryRounding::trunc ? std::trunc(value) : std::floor(round_to_float(value));
  }
};

/// The encodings of the features that need one, in ascending order of feature.
using FeatureEncodings = std::vector<FeatureEncoding>;

/// The encoding of `feature`, or null if it has none.
template <class Encodings>
const FeatureEncoding* find_encoding(const Encodings& encodings, Index feature) {
  const auto found = std::ranges::lower_bound(encodings, feature, {}, &FeatureEncoding::feature);
  return found != encodings.end() && found->feature == feature ? &*found : nullptr;
}

template <class Encodings>
Index count_feature_categories(const Encodings& encodings, Index feature) {
  const FeatureEncoding* const encoding = find_encoding(encodings, feature);
  return encoding != nullptr ? encoding->get_category_count() : 0;
}

/// Describes an encoding whose feature is at least `min_feature`.
void describe_feature_encoding(auto& archive, auto& encoding, Index min_feature, Index feature_count) {
  using enum CategoryRounding;
  archive.integer_field("feature", encoding.feature, min_feature, feature_count - 1);
  const auto& range = encoding.missing_range;
  archive.optional_field("missing_range", encoding.missing_range, !range.empty());
  archive.require(range.empty() || (range.size() == 2 && range[0] <= range[1]), "missing_range",
                  " must be empty, or a lower and an upper bound");
  archive.optional_custom_field("rounding", encoding.rounding != none, [&] {
    archive.enumeration(
        encoding.rounding,
        {{none, "none"}, {CategoryRounding::trunc, "trunc"}, {floor_float32, "floor_float32"}});
  });
  auto& categories = encoding.categories;
  archive.optional_custom_field("categories", categories.has_value(), [&] {
    if (archive.null(!categories)) return;
    archive.object([&] { describe_categories(archive, categories ? *categories : categories.emplace()); });
  });
}

}  // namespace regress::detail::boosting
