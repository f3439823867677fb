#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "regress/preprocessing/detail/column_encoding.hpp"

// The fields of a `ColumnEncoding` in a model file.
namespace regress::detail {

void describe_matching(auto& archive, CategoryMatching& matching) {
  using enum CategoryMatching;
  if (archive.version() == 1) return archive.enumeration(matching, {{text_v1, "text"}, {number, "number"}});
  archive.enumeration(matching, {{cell, "cell"}, {text, "text"}, {text_v1, "text_v1"}, {number, "number"}});
}

void describe_cell_categories(auto& archive, auto& categories) {
  archive.field("categories", categories.spellings);
  KeyIndex<std::string_view> distinct;
  for (const std::string& spelling : categories.spellings) distinct.add(spelling);
  archive.require(distinct.keys().size() == categories.spellings.size(), "categories",
                  " must have no repeats");
  archive.statistic_field("values", categories.values);
  if (categories.is_numeric())
    archive.require_size("values", std::ssize(categories.values), categories.size());
}

/// Finite numbers in ascending order, optionally followed by NaN.
void describe_number_categories(auto& archive, auto& categories) {
  archive.statistic_field("categories", categories.values);
  std::vector<double> finite = categories.values;
  const bool has_nan = !finite.empty() && is_nan(finite.back());
  if (has_nan) finite.pop_back();

  categories.spellings.clear();
  for (const double& value : finite) {
    archive.require(is_finite(value), "categories", " must be finite numbers, and then at most one NaN");
    categories.spellings.emplace_back(Spelling(value).view());
  }
  if (has_nan) categories.spellings.emplace_back();
  archive.require_ascending("categories", finite);
  if (archive.version() > 1) archive.field("float32", categories.is_float32);
}

void describe_text_categories(auto& archive, auto& categories) {
  archive.field("categories", categories.spellings);
  archive.require_ascending("categories", categories.spellings);
  const std::string_view aliases_key = archive.version() == 1 ? "missing_spellings" : "aliases";
  archive.field(aliases_key, categories.aliases);
  archive.require_ascending(aliases_key, categories.aliases);
  if (archive.version() == 1) {
    Index category = 0;
    archive.integer_field("missing_category", category, categories.aliases.empty() ? -1 : 0,
                          categories.size() - 1);
    categories.alias_categories.assign(categories.aliases.size(), category);
  } else {
    archive.indices_field("alias_categories", categories.alias_categories, categories.size());
    archive.require_size("alias_categories", std::ssize(categories.alias_categories),
                         std::ssize(categories.aliases));
  }
}

void describe_categories(auto& archive, auto& categories) {
  archive.custom_field("kind", [&] { describe_matching(archive, categories.matching); });
  if (categories.matching == CategoryMatching::cell) {
    describe_cell_categories(archive, categories);
  } else if (categories.matching == CategoryMatching::number) {
    describe_number_categories(archive, categories);
  } else {
    describe_text_categories(archive, categories);
  }
  archive.require(categories.size() > 0, "categories", " is empty; it needs at least one entry");
  if (archive.is_loading()) categories.build_index();
}

/// One input column, whose outputs start at `first`. Returns the end of its outputs.
Index describe_encoding(auto& archive, auto& encoding, Index first) {
  constexpr Index no_output = ColumnEncoding::no_output;
  describe_categories(archive, encoding.categories);
  const Index count = encoding.categories.size();
  archive.indices_field("outputs", encoding.outputs, first + count, no_output);
  archive.require_size("outputs", std::ssize(encoding.outputs), count);
  archive.indices_field("infrequent", encoding.infrequent, count);
  archive.require_ascending("infrequent", encoding.infrequent);

  Indices used = encoding.outputs;
  std::sort(used.begin(), used.end());
  Index end = first;
  for (const Index output : used) {
    archive.require(output == no_output || (output >= first && output <= end), "outputs", " holds ", output,
                    " but must use the columns from ", first, " on without a gap");
    end = std::max(end, output + 1);
  }
  archive.integer_field("unknown_output", encoding.unknown_output, no_output, end - 1);
  archive.require(encoding.unknown_output == no_output || encoding.unknown_output >= first, "unknown_output",
                  " is ", encoding.unknown_output, " but must be -1 or among the outputs of its column");
  return end;
}

}  // namespace regress::detail
