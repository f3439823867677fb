#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "regress/estimator/affine.hpp"
#include "regress/estimator/transform_one.hpp"
#include "regress/preprocessing/detail/category_counts.hpp"
#include "regress/preprocessing/detail/column_encoding_fields.hpp"
#include "regress/preprocessing/detail/table_transformer.hpp"
#include "regress/solvers/categorical/source.hpp"

namespace regress {

/// Which category of each column gets no output column: none, the first, or the first of exactly two.
enum class Drop { none, first, if_binary };

/// The encoding of a category unseen in `fit`: an error, zeros, or the infrequent category (zeros without
/// one).
enum class HandleUnknown { error, ignore, infrequent_if_exist };

struct OneHotEncoderOptions {
  Drop drop = Drop::none;
  HandleUnknown handle_unknown = HandleUnknown::error;
  double min_frequency = 0;  ///< Rarer categories share one column. Below 1, it is a fraction of the rows.
  std::optional<Index> max_categories = {};  ///< The maximum outputs per column, with the shared one.
};

namespace detail {

struct OneHotEncoderState {
  Features features = {};
  std::vector<ColumnEncoding> columns = {};
  Index output_count = 0;
  bool allows_unknown = false;
};

}  // namespace detail

/// Turns each column, of text or of numbers, into one column of zeros and ones per category, in sorted order.
/// A category is a spelling, so it depends on no other row (see `detail::Categories`). It costs O(1) per
/// cell. In a pipeline its output stays one code per cell.
template <class Scalar = double>
class OneHotEncoder : public detail::TableTransformer<"OneHotEncoder", Scalar, OneHotEncoderOptions,
                                                      detail::OneHotEncoderState> {
  using State = detail::OneHotEncoderState;
  using Base = detail::TableTransformer<"OneHotEncoder", Scalar, OneHotEncoderOptions, State>;
  friend Base;
  friend typename Base::TransformerBase;

 public:
  OneHotEncoder() = default;
  explicit OneHotEncoder(OneHotEncoderOptions options) : Base(options) {}

  Index n_features_out() const { return this->state("n_features_out").output_count; }

  /// For each input column, the categories seen in `fit`.
  std::vector<Names> categories() const {
    std::vector<Names> result;
    for (const auto& encoding : this->state("categories").columns) {
      Names& names = result.emplace_back();
      for (Index k = 0; k < encoding.categories.size(); ++k) names.push_back(encoding.categories.get_name(k));
    }
    return result;
  }

  /// For each input column, the categories that share one output.
  std::vector<Names> infrequent_categories() const {
    std::vector<Names> result;
    for (const auto& encoding : this->state("infrequent_categories").columns) {
      Names& names = result.emplace_back();
      for (const Index k : encoding.infrequent) names.push_back(encoding.categories.get_name(k));
    }
    return result;
  }

  /// The categories that the rows of `X` encode. Zeros give the dropped category, or else a missing value;
  /// so does the infrequent column of numbers.
  template <class XData = Mat>
  Table inverse_transform(const XData& X) const {
    const detail::ErrorContext context = this->get_context("inverse_transform");
    const State& fitted = this->state(context.method);
    const Mat encoded =
        detail::materialize(context, "X", *detail::Input(context, X, {.count = fitted.output_count}));
    const Names names = detail::resolve_input_names(context, fitted.features);
    Table table;
    for (std::size_t j = 0; j < names.size(); ++j)
      table.append(context, names[j], fitted.columns[j].decode(encoded));
    return table;
  }

  // The remaining public members are internal.

  detail::Affines get_output_affines(detail::ErrorContext context, const detail::Affines& in) const {
    return detail::make_derived_affines(context, Base::name, in, n_features_out());
  }

  template <class Data, class Visitor>
  auto visit_output(const detail::PipelinePass& pass, const Data& X, const Visitor& visitor) const {
    const detail::Features& features = this->state(pass.context.method).features;
    const auto output = detail::make_categorical_source(
        encode(pass.context, detail::make_prediction_table(pass.context, X, features),
               detail::resolve_input_names(pass.context, features)),
        [&] { return features.names.empty() ? Names{} : this->get_feature_names_out(); });
    return visitor(static_cast<const detail::RowSource&>(*output));
  }

  Index workspace_size() const { return n_features_out(); }

  REGRESS_NOINLINE std::span<const double> transform_one(std::span<const Cell> row,
                                                         Workspace& workspace) const {
    const detail::ErrorContext context = this->get_context("transform_one");
    const State& fitted = this->state(context.method);
    detail::require_row_length(context, std::ssize(row), fitted.features.count);
    const std::span<double> out = workspace.numbers(fitted.output_count);
    std::fill(out.begin(), out.end(), 0.0);
    detail::SpellingBuffer buffer;
    for (std::size_t j = 0; j < row.size(); ++j) {
      const Index output = find_output(context, j, detail::CellValue::from_cell(row[j], buffer), 0, false);
      if (output != no_output) out.data()[output] = 1;
    }
    return out;
  }

  // The fields of its model file.

  static void describe_options(auto& archive, auto& options) {
    archive.field("drop", options.drop);
    archive.field("handle_unknown", options.handle_unknown);
    archive.field("min_frequency", options.min_frequency);
    archive.field("max_categories", options.max_categories);
  }

  static void describe_state(auto& archive, auto& state) {
    archive.field("allows_unknown", state.allows_unknown);
    state.output_count = 0;
    archive.custom_field("columns", [&] {
      archive.for_each_entry(state.columns, [&](auto& encoding, Index) {
        archive.object(
            [&] { state.output_count = detail::describe_encoding(archive, encoding, state.output_count); });
      });
    });
    archive.require_size("columns", std::ssize(state.columns), state.features.count);
  }

 private:
  static constexpr Index no_output = detail::ColumnEncoding::no_output;

  REGRESS_NOINLINE State train(detail::ErrorContext context, const Table& X, detail::Weights weights) const {
    const OneHotEncoderOptions& options = this->options();
    detail::require_non_negative(context, "min_frequency", options.min_frequency);
    detail::require_positive(context, "max_categories", options.max_categories.value_or(1));
    State fitted{.allows_unknown = options.handle_unknown != HandleUnknown::error};
    std::vector<detail::CategoryCounts> column_counts(X.names().size());
    detail::for_each_column(X.rows(), X.names().size(), [&](std::size_t j) {
      column_counts[j] =
          detail::count_categories(context, X.names()[j], X.column(context, X.names()[j]), weights);
    });
    for (auto& [categories, counts] : column_counts) {
      const double frequency_scale =
          options.min_frequency < 1 ? std::accumulate(counts.begin(), counts.end(), 0.0) : 1;
      detail::ColumnEncoding encoding{std::move(categories)};
      encoding.infrequent = detail::find_infrequent_categories(
          counts, options.min_frequency * frequency_scale, options.max_categories);
      const bool drops_first =
          options.drop == Drop::first || (options.drop == Drop::if_binary && encoding.count_groups() == 2);
      fitted.output_count = encoding.assign_outputs(fitted.output_count, drops_first);
      if (options.handle_unknown == HandleUnknown::infrequent_if_exist)
        encoding.unknown_output = encoding.get_infrequent_output();
      fitted.columns.push_back(std::move(encoding));
    }
    return fitted;
  }

  REGRESS_NOINLINE detail::ColumnBlocks encode(detail::ErrorContext context, const Table& X,
                                               const Names& names_in) const {
    detail::ColumnBlocks blocks{X.rows()};
    Index first_column = 0;
    for (const detail::ColumnEncoding& encoding : this->state().columns) {
      blocks.factors.push_back(
          detail::Factor::allocate(X.rows(), encoding.count_outputs(first_column), first_column));
      first_column += blocks.factors.back().level_count;
    }
    detail::for_each_column(X.rows(), names_in.size(), [&](std::size_t j) {
      const detail::Column& column = X.column(context, names_in[j]);
      const detail::Factor& factor = blocks.factors[j];
      detail::map_cells(
          column,
          [&](const detail::CellValue& cell, Index row) {
            const Index output = find_output(context, j, cell, row, column.has_numbers());
            return output == no_output ? detail::Factor::no_level : output - factor.first_column;
          },
          [&](Index row, Index code) { factor.codes[row] = static_cast<std::int32_t>(code); });
    });
    return blocks;
  }

  REGRESS_NOINLINE void write_output(detail::ErrorContext context, const Table& X, const Names& names_in,
                                     Matrix<Scalar>& out) const {
    const detail::ColumnBlocks blocks = encode(context, X, names_in);
    detail::parallel_for(out.cols(), detail::should_parallelize(static_cast<double>(out.size())),
                         [&](Index k) { out.col(k).setZero(); });
    detail::for_each_column(X.rows(), names_in.size(), [&](std::size_t j) {
      const detail::Factor& factor = blocks.factors[j];
      for (Index i = 0; i < X.rows(); ++i) {
        if (factor.codes[i] != detail::Factor::no_level) out(i, factor.first_column + factor.codes[i]) = 1;
      }
    });
  }

  REGRESS_NOINLINE Names get_output_names(const Names& names_in) const {
    const State& fitted = this->state();
    Names names(static_cast<std::size_t>(fitted.output_count));
    for (std::size_t j = 0; j < names_in.size(); ++j) {
      const detail::ColumnEncoding& encoding = fitted.columns[j];
      for (Index k = 0; k < encoding.categories.size(); ++k) {
        const Index output = encoding.outputs.data()[k];
        if (output != no_output)
          names.data()[output] = detail::concat(names_in[j], '_', encoding.get_label(k));
      }
    }
    return names;
  }

  /// The output column for a cell of input column `j`.
  Index find_output(detail::ErrorContext context, std::size_t j, const detail::CellValue& cell, Index row,
                    bool is_in_numeric_column) const {
    const State& fitted = this->state();
    const detail::ColumnEncoding& encoding = fitted.columns[j];
    const Index category = encoding.categories.find(cell, is_in_numeric_column);
    if (category >= 0) return encoding.outputs.data()[category];
    if (category == detail::Categories::not_found && fitted.allows_unknown) return encoding.unknown_output;

    const std::string column_name = detail::resolve_input_names(context, fitted.features)[j];
    if (category == detail::Categories::ambiguous)
      detail::fail_ambiguous_category(context, column_name, *cell.number, row);
    detail::fail(context, "column ", detail::format_quoted(column_name), " has ",
                 cell.is_missing            ? "a missing value"
                 : cell.has_source_spelling ? detail::format_quoted(cell.spelling)
                                            : std::string(cell.spelling),
                 " in row ", row,
                 ", a category that fit did not see; set handle_unknown to HandleUnknown::ignore or "
                 "infrequent_if_exist to allow that");
  }
};

namespace detail::files {

void describe(auto& archive, Drop& drop) {
  archive.enumeration(drop, {{Drop::none, "none"}, {Drop::first, "first"}, {Drop::if_binary, "if_binary"}});
}

void describe(auto& archive, HandleUnknown& handling) {
  archive.enumeration(handling, {{HandleUnknown::error, "error"},
                                 {HandleUnknown::ignore, "ignore"},
                                 {HandleUnknown::infrequent_if_exist, "infrequent_if_exist"}});
}

}  // namespace detail::files

#ifdef REGRESS_COMPILED
extern template class OneHotEncoder<double>;
#endif

}  // namespace regress
