#pragma once

#include <string_view>

#include "regress/linear/detail/elastic_net_path.hpp"
#include "regress/linear/detail/path_function.hpp"

namespace regress {
namespace detail {

template <bool is_lasso>
struct ElasticNetPath {
  static constexpr std::string_view name = is_lasso ? "lasso_path" : "enet_path";

  static Path solve(const Dataset& data, const PathOptions& options) {
    return compute_elastic_net_path(data, options, is_lasso ? 1 : options.l1_ratio);
  }
};

}  // namespace detail

/// `Path lasso_path(X, y[, sample_weight][, PathOptions])`: the `Lasso` at each of many alphas, with warm
/// starts. On tall data all of them together cost little more than one.
inline constexpr detail::PathFunction<detail::ElasticNetPath<true>> lasso_path{};

/// The same for the `ElasticNet` with the options' `l1_ratio`.
inline constexpr detail::PathFunction<detail::ElasticNetPath<false>> enet_path{};

}  // namespace regress
