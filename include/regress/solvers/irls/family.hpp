#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace regress {

/// The distribution of the target of a generalized linear model.
enum class Family { gaussian, binomial, poisson, gamma, inverse_gaussian, tweedie, negative_binomial };

/// The function that maps the mean of the target to the linear predictor. `automatic` is `identity` for the
/// Gaussian family, `logit` for the binomial family, and otherwise `log`.
enum class Link { automatic, identity, log, logit, probit, cloglog, inverse };

namespace detail::irls {

inline constexpr std::array<std::string_view, 7> family_names{
    "gaussian", "binomial", "poisson", "gamma", "inverse_gaussian", "tweedie", "negative_binomial"};
inline constexpr std::array<std::string_view, 7> link_names{"auto",   "identity", "log",    "logit",
                                                            "probit", "cloglog",  "inverse"};

constexpr std::string_view get_name(Family family) { return family_names[static_cast<std::size_t>(family)]; }
constexpr std::string_view get_name(Link link) { return link_names[static_cast<std::size_t>(link)]; }

/// The mean of a target. `complement` is 1 - `value`, which a link computes without cancellation.
struct Mean {
  double value;
  double complement;

  Mean(double mean) : value(mean), complement(1 - mean) {}
  Mean(double mean, double one_minus_mean) : value(mean), complement(one_minus_mean) {}
};

}  // namespace detail::irls
}  // namespace regress
