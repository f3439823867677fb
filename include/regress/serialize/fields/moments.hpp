#pragma once

#include <cmath>
#include <tuple>
#include <vector>

#include "regress/linear/moments.hpp"
#include "regress/serialize/fields/estimator.hpp"

namespace regress::detail::files {

/// A pair of numbers that stands for their exact sum.
inline void describe(Archive& archive, DoubleDouble& number) {
  std::tuple<double&, double&> parts{number.high, number.low};
  archive.for_each_entry(parts, [&](double& part, Index) { describe(archive, part); });
}

/// The lower triangle of the centered cross-products, row by row.
template <class Products>
void describe_cross_products(Archive& archive, Products& products, Index count) {
  std::vector<std::vector<DoubleDouble>> rows(static_cast<std::size_t>(products.rows()));
  for (Index j = 0; j < products.rows(); ++j) {
    for (Index i = 0; i <= j; ++i) rows.data()[j].push_back({products(i, 2 * j), products(i, 2 * j + 1)});
  }
  archive.custom_field("cross_products", [&] {
    archive.for_each_entry(rows, [&](std::vector<DoubleDouble>& row, Index j) {
      describe(archive, row);
      if (std::ssize(row) != j + 1) archive.fail(" has ", row.size(), " entries but must have ", j + 1);
    });
  });
  archive.require_size("cross_products", std::ssize(rows), count);
  products.setZero(count, 2 * count);
  for (Index j = 0; j < count; ++j) {
    for (Index i = 0; const DoubleDouble& product : rows.data()[j]) {
      products(i, 2 * j) = product.high;
      products(i++, 2 * j + 1) = product.low;
    }
  }
}

template <std::same_as<PreciseMoments> State>
void describe_fields(Archive& archive, State& state) {
  describe_features(archive, state.features, 0);
  archive.integer_field("n_samples_seen", state.rows);
  archive.field("total_weight", state.weight);
  archive.require(state.weight.high >= 0, "total_weight", " is negative");
  if (state.empty()) return;

  const Index count = state.columns();
  archive.require(count > 1, "n_features_in", " is 0, although there are rows");
  archive.field("column_factors", state.factors, count);
  for (const double factor : state.factors) {
    int exponent = 0;
    archive.require(std::frexp(factor, &exponent) == 0.5, "column_factors", " holds ", factor,
                    ", which is no power of two");
  }

  std::vector<DoubleDouble> mean;
  for (Index j = 0; j < state.mean.rows(); ++j) mean.push_back(get_entry(state.mean, j));
  archive.field("mean", mean, count);
  state.mean.resize(count, 2);
  for (Index j = 0; j < count; ++j) set_entry(state.mean, j, mean.data()[j]);

  describe_cross_products(archive, state.products, count);
  archive.matrix_field("rounding", state.rounding, 2);
  archive.require_size("rounding", state.rounding.rows(), count - 1);
}

template <std::same_as<Moments> Model>
void describe_fields(Archive& archive, Model& moments) {
  describe_type(archive, Model::name);
  auto state = moments.state();
  archive.field("fitted", state);
  moments = Model(std::move(state));
}

}  // namespace regress::detail::files
