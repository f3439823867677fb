#pragma once

#include <optional>
#include <string>

#include "regress/core/option_checks.hpp"
#include "regress/solvers/irls/families.hpp"
#include "regress/solvers/irls/links.hpp"

namespace regress::detail::irls {

/// One of the classes of families.hpp, selected at run time.
struct Distribution {
  Family family = Family::gaussian;
  double power = 0;  ///< Of the variance function; unused by the binomial and negative binomial families.
  double inverse_theta = 0;  ///< Of the negative binomial family; 0 is its Poisson limit.

  /// Returns `visitor(family_class)`.
  auto visit(const auto& visitor) const {
    if (family == Family::binomial) return visitor(BinomialFamily{});
    if (inverse_theta > 0) return visitor(NegativeBinomialFamily{1 / inverse_theta});
    return visitor(TweedieFamily{power});
  }

  bool is_valid_target(double y) const {
    return is_finite(y) && visit([=](auto self) { return self.is_valid_target(y); });
  }

  bool is_valid_mean(Mean mean) const {
    return is_finite(mean.value) && visit([=](auto self) { return self.is_valid_mean(mean); });
  }

  double compute_variance(Mean mean) const {
    return visit([=](auto self) { return self.compute_variance(mean); });
  }

  double compute_unit_deviance(double y, Mean mean) const {
    return visit([=](auto self) { return self.compute_unit_deviance(y, mean); });
  }

  /// The log density of one row. For a row that is the average of w observations, pass dispersion / w. The
  /// negative binomial family requires a dispersion of 1.
  double compute_log_likelihood(double y, Mean mean, double dispersion = 1) const {
    return visit([=](auto self) { return self.compute_saturated_log_likelihood(y, dispersion); }) -
           compute_unit_deviance(y, mean) / (2 * dispersion);
  }

  /// Whether the dispersion is 1 by definition.
  bool has_fixed_dispersion() const {
    return family == Family::binomial || family == Family::poisson || family == Family::negative_binomial;
  }

  /// Throws unless each of the `count` values `y` is in the domain. `first_row` is the index of `y[0]`.
  void check_targets(ErrorContext context, std::string_view name, const double* y, Index count,
                     Index first_row = 0) const {
    for (Index i = 0; i < count; ++i) {
      if (!is_valid_target(y[i])) reject_target(context, name, first_row + i, y[i]);
    }
  }

 private:
  [[noreturn]] REGRESS_COLD void reject_target(ErrorContext context, std::string_view name, Index row,
                                               double y) const {
    if (!is_finite(y))
      fail(context, name, "(", row, ") is ", non_finite_name(y), "; impute or drop missing values first");
    fail(context, name, "(", row, ") is ", y, " but must be ",
         visit([](auto self) { return self.describe_domain(); }), " for the ", get_name(family), " family",
         family == Family::tweedie ? concat(" with power ", power) : "");
  }
};

inline bool is_least_squares(const Distribution& distribution, LinkFunction link) {
  return link.link == Link::identity && distribution.family != Family::binomial && distribution.power == 0;
}

/// Validates the options of a family. Only the Tweedie family reads `power`, and only the negative binomial
/// family `theta`, which is infinite if it is omitted.
inline Distribution make_distribution(ErrorContext context, Family family, double power = 1.5,
                                      std::optional<double> theta = {}) {
  switch (family) {
    case Family::gaussian:
    case Family::binomial:
      return {family};
    case Family::poisson:
      return {family, 1};
    case Family::gamma:
      return {family, 2};
    case Family::inverse_gaussian:
      return {family, 3};
    case Family::tweedie:
      require_option(context, "power", power, power <= 0 || power >= 1, "at most 0 or at least 1");
      return {family, power};
    case Family::negative_binomial:
      if (theta) require_positive(context, "theta", *theta);
      return {family, 1, theta ? 1 / *theta : 0};
  }
  fail(context, "family is ", static_cast<int>(family), ", which is not a value of Family");
}

/// Resolves `Link::automatic`, and rejects a link for probabilities unless `family` is binomial.
inline LinkFunction make_link_function(ErrorContext context, Family family, Link link) {
  if (link < Link::automatic || link > Link::inverse)
    fail(context, "link is ", static_cast<int>(link), ", which is not a value of Link");
  if (link == Link::automatic) {
    if (family == Family::gaussian) return {Link::identity};
    return {family == Family::binomial ? Link::logit : Link::log};
  }
  if (LinkFunction{link}.is_sigmoid() && family != Family::binomial)
    fail(context, "the ", get_name(link), " link requires the binomial family, but family is ",
         get_name(family));
  return {link};
}

}  // namespace regress::detail::irls
