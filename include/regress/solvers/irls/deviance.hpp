#pragma once

#include <limits>

#include "regress/data/tile_loops.hpp"
#include "regress/solvers/irls/row_terms.hpp"

namespace regress::detail::irls {

/// The unit deviance of a valid target `y` at the linear predictor `eta`. It is accurate where a probability
/// underflows, and the largest `double` if the mean is invalid.
inline double compute_unit_deviance(const Distribution& distribution, LinkFunction link, double y,
                                    double eta) {
  RowTerms<> terms{};
  if (link.is_sigmoid() && (y == 0 || y == 1)) {
    if (link.link == Link::logit) {
      const double margin = y == 1 ? eta : -eta;
      return 2 * (std::log1p(std::exp(-std::abs(margin))) + std::max(-margin, 0.0));
    }
    BinomialTailTerms{link.link}.compute(terms, y, eta);
    return 2 * terms.loss;
  }
  const Mean mean = link.invert(eta).mean;
  if (mean.value == y) return 0;
  return distribution.is_valid_mean(mean) ? distribution.compute_unit_deviance(y, mean)
                                          : std::numeric_limits<double>::max();
}

/// The weighted mean of `term(row, y)` over the rows of positive weight.
template <class Term>
double average_rows(const RowSource& Y, Weights weights, const Term& term) {
  struct Sums {
    double value = 0;
    double weight = 0;
  };
  const auto add_tile = [&](Sums& sums, Range rows, Scratch& scratch) {
    const double* const y = Y.tile(rows, scratch).data();
    Sums tile;
    for (Index i = rows.first; i < rows.end(); ++i) {
      if (weights[i] > 0)
        tile = {tile.value + weights[i] * term(i, y[i - rows.first]), tile.weight + weights[i]};
    }
    sums = {sums.value + tile.value, sums.weight + tile.weight};
  };
  const Sums sums = reduce_tiles(Y, 50, Sums{}, add_tile, [](Sums& total, const Sums& part) {
    total = {total.value + part.value, total.weight + part.weight};
  });
  return sums.value / sums.weight;
}

}  // namespace regress::detail::irls
