#pragma once

#include <algorithm>
#include <cstddef>
#include <ostream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "regress/compose/pipeline.hpp"
#include "regress/compose/transformed_target_regressor.hpp"

namespace regress {

enum class Units {
  transformed,  ///< Those of the linear model: per standard deviation, after a scaler.
  original      ///< Per unit of the features before scaling, and of the target before `standardize`.
};

/// A name and a value for each coefficient, in the order of the columns.
struct NamedCoefficients : std::vector<std::pair<std::string, double>> {
  double intercept = 0;

  using vector::at;
  using vector::operator[];

  /// The coefficient of a feature.
  double at(std::string_view name) const {
    const auto found = std::find_if(begin(), end(), [&](const auto& entry) { return entry.first == name; });
    if (found == end()) detail::fail({"NamedCoefficients", "at"}, "there is no feature \"", name, "\"");
    return found->second;
  }

  double operator[](const std::string& name) const { return at(name); }

  /// Prints a line for the intercept, and one for each coefficient.
  template <class Traits>
  friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                                      const NamedCoefficients& coefficients) {
    const std::string intercept_label = "(intercept)";
    std::size_t width = intercept_label.size();
    for (const auto& entry : coefficients) width = std::max(width, entry.first.size());
    const auto print = [&](const std::string& name, double value) {
      out << name << std::string(width - name.size() + (value < 0 ? 2 : 3), ' ') << value << '\n';
    };
    // The powers of a feature that is far from 0 nearly cancel, so 6 digits would not reproduce the model.
    const bool has_powers = std::any_of(coefficients.begin(), coefficients.end(),
                                        [](const auto& entry) { return entry.first.contains('^'); });
    const std::streamsize precision = out.precision();
    if (has_powers && precision == 6) out.precision(14);
    print(intercept_label, coefficients.intercept);
    for (const auto& [name, value] : coefficients) print(name, value);
    out.precision(precision);
    return out;
  }
};

namespace detail {

inline constexpr ErrorContext named_coefficients_context{"named_coefficients"};

/// The coefficients of `model`, whose input columns have the `names` and the affine maps `columns`.
template <class Model>
NamedCoefficients collect_coefficients(const Model& model, Units units, const Names& names,
                                       const Affines& columns) {
  if constexpr (requires { model.final_step(); }) {
    return collect_coefficients(model.final_step(), units, model.get_feature_names_out(names),
                                units == Units::original
                                    ? model.get_output_affines(named_coefficients_context, columns)
                                    : make_identity_affines(model.n_features_out()));
  } else if constexpr (requires { model.state().mapping; }) {
    NamedCoefficients result = collect_coefficients(model.regressor(), units, names, columns);
    const Affine target = units == Units::original ? model.state().mapping.targets.front() : Affine{};
    for (auto& entry : result) entry.second *= target.scale;
    result.intercept = result.intercept * target.scale + target.shift;
    return result;
  } else {
    static_assert(
        requires { model.coef(); }, "regress: named_coefficients needs a linear model of one target");
    const Vec coef = read_vector(named_coefficients_context, "coef", model.coef());
    if (coef.size() != std::ssize(names)) {
      fail(named_coefficients_context, "the model has ", coef.size(), " coefficients for ", names.size(),
           " features");
    }
    NamedCoefficients result;
    if constexpr (requires { model.intercept(); }) result.intercept = static_cast<double>(model.intercept());
    for (Index j = 0; j < coef.size(); ++j) {
      result.emplace_back(names.data()[j], coef[j] / columns.data()[j].scale);
      result.intercept -= result.back().second * columns.data()[j].shift;
    }
    return result;
  }
}

}  // namespace detail

/// The coefficients of a fitted linear model, which may be inside pipelines and a
/// `TransformedTargetRegressor`. Features are named as in the `Table` that was fitted, or by
/// `input_features`, or else "x0", "x1" and so on.
///
/// `Units::original` inverts scalers. It throws if a step that is not affine follows one, as in scaling and
/// then `PolynomialFeatures`, and at a user's own step. The logarithm of a target is never inverted.
template <class Model>
NamedCoefficients named_coefficients(const Model& model, Units units = Units::transformed,
                                     const Names& input_features = {}) {
  const detail::Features& features = model.state("named_coefficients").features;
  return detail::collect_coefficients(
      model, units, resolve_input_names(detail::named_coefficients_context, features, input_features),
      detail::make_identity_affines(features.count));
}

}  // namespace regress
