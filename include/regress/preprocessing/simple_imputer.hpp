#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <vector>

#include "regress/estimator/affine.hpp"
#include "regress/estimator/transformer_base.hpp"
#include "regress/preprocessing/detail/fill_values.hpp"
#include "regress/preprocessing/detail/float32_rounding.hpp"

namespace regress {

enum class ImputeStrategy { mean, median, most_frequent, constant };

struct SimpleImputerOptions {
  double missing_values = std::numeric_limits<double>::quiet_NaN();  ///< The marker of a missing value.
  ImputeStrategy strategy = ImputeStrategy::mean;
  double fill_value = 0;             ///< For `ImputeStrategy::constant`.
  bool add_indicator = false;        ///< Appends a 0/1 column for each column with missing values in `fit`.
  bool keep_empty_features = false;  ///< Fills a column that had no value in `fit`, instead of dropping it.
};

namespace detail {

struct SimpleImputerState {
  Features features = {};
  std::optional<double> marker = {};  ///< The marker of a missing value, unless it is NaN.
  Vec fill = {};                      ///< For each input column.
  Indices kept = {};                  ///< The input columns of the output, and then of its indicators.
  Indices indicated = {};
  Float32Rounding float32 = {};

  bool is_missing(const double& value) const {
    return marker ? !is_nan(value) && value == *marker : is_nan(value);
  }
};

}  // namespace detail

/// Replaces the missing values of each numeric column with a statistic of its other values. It costs O(rows)
/// per column.
template <class Scalar = double>
class SimpleImputer : public detail::TransformerBase<"SimpleImputer", Scalar, SimpleImputerOptions,
                                                     detail::SimpleImputerState> {
  using State = detail::SimpleImputerState;
  using Base = detail::TransformerBase<"SimpleImputer", Scalar, SimpleImputerOptions, State>;
  friend Base;

 public:
  SimpleImputer() = default;
  explicit SimpleImputer(SimpleImputerOptions options) : Base(options) {}

  /// The fill value of each input column: NaN for one that is dropped.
  Vector<Scalar> statistics() const {
    const State& fitted = this->state("statistics");
    Vector<Scalar> result =
        Vector<Scalar>::Constant(fitted.fill.size(), std::numeric_limits<Scalar>::quiet_NaN());
    for (const Index j : fitted.kept) result[j] = static_cast<Scalar>(fitted.fill[j]);
    return result;
  }

  Index n_features_out() const {
    const State& fitted = this->state("n_features_out");
    return std::ssize(fitted.kept) + std::ssize(fitted.indicated);
  }

  REGRESS_NOINLINE void transform_rows(const ConstTile& in, Tile out) const {
    const State& fitted = this->state("transform");
    if (fitted.float32.is_enabled()) {
      impute_rows(fitted, in, out, [&](Index j, double x) { return fitted.float32.round_input(j, x); });
    } else {
      impute_rows(fitted, in, out, [](Index, double x) { return x; });
    }
  }

  // The remaining public members are internal.

  detail::Rounding get_output_rounding(const detail::RowSource& X, Index col) const {
    const Indices& kept = this->state().kept;
    return col < std::ssize(kept) ? X.rounding(kept.data()[col]) : detail::Rounding{};
  }

  detail::Affines get_output_affines(detail::ErrorContext /*context*/, const detail::Affines& in) const {
    detail::Affines out;
    for (const Index j : this->state().kept) out.push_back(in.data()[j]);
    out.resize(static_cast<std::size_t>(n_features_out()));
    return out;
  }

  // The fields of its model file.

  static void describe_options(auto& archive, auto& options) {
    archive.field("missing_values", options.missing_values);
    archive.field("strategy", options.strategy);
    archive.field("fill_value", options.fill_value);
    archive.field("add_indicator", options.add_indicator);
    archive.field("keep_empty_features", options.keep_empty_features);
  }

  static void describe_state(auto& archive, auto& state) {
    const Index count = state.features.count;
    archive.field("missing_values", state.marker);
    archive.field("statistics", state.fill, count);
    archive.indices_field("kept_features", state.kept, count);
    archive.indices_field("indicator_features", state.indicated, count);
    state.float32.describe_inputs(archive, count);
  }

 private:
  struct ColumnSummary {
    bool has_values = false;
    bool has_missing = false;
  };

  template <class RoundInput>
  static void impute_rows(const State& fitted, const ConstTile& in, Tile out, const RoundInput& round_input) {
    Index k = 0;
    for (const Index j : fitted.kept) {
      out.col(k++) = in.col(j).unaryExpr([&](const double& x) {
        const double value = round_input(j, x);
        return fitted.is_missing(value) ? fitted.fill[j] : value;
      });
    }
    for (const Index j : fitted.indicated) {
      out.col(k++) = in.col(j).unaryExpr(
          [&](const double& x) { return fitted.is_missing(round_input(j, x)) ? 1.0 : 0.0; });
    }
  }

  REGRESS_NOINLINE State train(detail::ErrorContext context, const detail::RowSource& X,
                               detail::Weights weights) const {
    const SimpleImputerOptions& options = this->options();
    detail::require_option(context, "fill_value", options.fill_value, true, "a number");
    State fitted{.fill = Vec::Constant(
                     X.cols(), options.strategy == ImputeStrategy::constant ? options.fill_value : 0)};
    if (!detail::is_nan(options.missing_values)) {
      detail::require_option(context, "missing_values", options.missing_values, true,
                             "a number, or else NaN");
      fitted.marker = options.missing_values;
    }
    std::vector<ColumnSummary> summaries(static_cast<std::size_t>(X.cols()));
    const double cost = 10 * static_cast<double>(X.rows()) * static_cast<double>(X.cols());
    detail::parallel_for(X.cols(), detail::should_parallelize(cost),
                         [&](Index j) { summaries.data()[j] = fit_column(context, X, weights, j, fitted); });
    for (Index j = 0; j < X.cols(); ++j) {
      if (summaries.data()[j].has_values || options.keep_empty_features) fitted.kept.push_back(j);
      if (summaries.data()[j].has_missing && options.add_indicator) fitted.indicated.push_back(j);
    }
    return fitted;
  }

  ColumnSummary fit_column(detail::ErrorContext context, const detail::RowSource& X, detail::Weights weights,
                           Index j, State& fitted) const {
    detail::Scratch scratch;
    const ConstTile column = X.block({0, X.rows()}, {j, 1}, scratch);
    detail::WeightedValues values;
    values.reserve(static_cast<std::size_t>(X.rows()));
    bool has_missing = false;
    for (Index i = 0; i < X.rows(); ++i) {
      const double& value = column.data()[i];
      if (fitted.is_missing(value)) {
        has_missing = has_missing || weights[i] > 0;
      } else if (!detail::is_finite(value)) {
        detail::fail_non_finite(context, "X", X, i, j, value);
      } else if (weights[i] > 0) {
        values.push_back({value, weights[i]});
      }
    }
    if (values.empty()) return {false, has_missing};
    const ImputeStrategy strategy = this->options().strategy;
    if (strategy == ImputeStrategy::mean) fitted.fill[j] = detail::compute_weighted_mean(values);
    if (strategy == ImputeStrategy::most_frequent) fitted.fill[j] = detail::compute_weighted_mode(values);
    if (strategy == ImputeStrategy::median) fitted.fill[j] = detail::weighted_median(std::move(values));
    return {true, has_missing};
  }

  REGRESS_NOINLINE Names get_output_names(const Names& names_in) const {
    Names names;
    for (const Index j : this->state().kept) names.push_back(names_in.data()[j]);
    for (const Index j : this->state().indicated) names.push_back("missingindicator_" + names_in.data()[j]);
    return names;
  }
};

namespace detail::files {

void describe(auto& archive, ImputeStrategy& strategy) {
  archive.enumeration(strategy, {{ImputeStrategy::mean, "mean"},
                                 {ImputeStrategy::median, "median"},
                                 {ImputeStrategy::most_frequent, "most_frequent"},
                                 {ImputeStrategy::constant, "constant"}});
}

}  // namespace detail::files

#ifdef REGRESS_COMPILED
extern template class SimpleImputer<double>;
#endif

}  // namespace regress
