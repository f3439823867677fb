#pragma once

#include <cmath>
#include <ostream>
#include <utility>
#include <vector>

#include "regress/core/allocation.hpp"
#include "regress/core/parallel.hpp"
#include "regress/data/input.hpp"
#include "regress/data/tile_loops.hpp"
#include "regress/linear/detail/polynomial_format.hpp"

namespace regress {

/// A polynomial in one variable. It is kept and evaluated in t = (x - center) / scale, where no digits cancel
/// even if x is far from zero. All coefficients are listed highest power first.
class Polynomial {
 public:
  struct State {
    Vec coefficients = Vec::Zero(1);
    Vec scaled_coefficients = Vec::Zero(1);
    double center = 0;
    double scale = 1;
    Index rank = 1;
  };

  /// The zero polynomial.
  Polynomial() = default;
  explicit Polynomial(State state) : state_(std::move(state)) {}

  /// The polynomial with these coefficients of the powers of x.
  template <class Data = std::vector<double>>
  static Polynomial from_coefficients(const Data& coefficients,
                                      detail::ErrorContext context = {"Polynomial"}) {
    const Vec values = detail::read_vector(context, "coefficients", coefficients);
    return Polynomial({values, values, 0, 1, values.size()});
  }

  /// The coefficients of the powers of x.
  const Vec& coefficients() const& { return state_.coefficients; }
  Vec coefficients() const&& { return state_.coefficients; }

  /// The coefficients of the powers of t.
  const Vec& scaled_coefficients() const& { return state_.scaled_coefficients; }
  Vec scaled_coefficients() const&& { return state_.scaled_coefficients; }

  double center() const { return state_.center; }
  double scale() const { return state_.scale; }
  Index degree() const { return state_.coefficients.size() - 1; }

  /// The number of coefficients that the data determined: `degree() + 1`, unless it had too few distinct x.
  Index rank() const { return state_.rank; }

  const State& state() const { return state_; }

  template <detail::Number Value>
  double operator()(Value x) const {
    const auto value = static_cast<double>(x);
    if (!detail::is_finite(value))
      detail::fail({"Polynomial"}, "x is ", detail::non_finite_name(value), "; it must be finite");
    const double t = (value - center()) / scale();
    double sum = 0;
    for (Index k = 0; k <= degree(); ++k) sum = sum * t + state_.scaled_coefficients[k];
    return sum;
  }

  template <detail::DenseData Data = std::vector<double>>
  Vec operator()(const Data& x) const {
    const detail::ErrorContext context{"Polynomial"};
    const detail::Input input(context, "x", x);
    detail::require_vector(context, "x", *input);
    Vec values = detail::make_uninitialized<Vec>(input->rows());
    detail::parallel_tiles(*input, static_cast<double>(degree() + 2),
                           [&](detail::Range rows, detail::Scratch& scratch) {
                             const ConstTile tile = input->tile(rows, scratch);
                             detail::require_finite(context, "x", *input, rows.first, tile);
                             evaluate(tile.data(), values.data() + rows.first, rows.size, scratch);
                           });
    return values;
  }

  /// Writes "2 x^2 - 0.5 x + 3". The stream's precision applies to the values of the printed formula over the
  /// fitted range of x, so coefficients get more digits where the terms cancel. If `double` has too few, it
  /// writes powers of "((x - center) / scale)" instead.
  friend std::ostream& operator<<(std::ostream& out, const Polynomial& polynomial) {
    detail::write_polynomial(out, polynomial);
    return out;
  }

 private:
  template <class Real = double>
  void evaluate(const double* x, double* out, Index count, detail::Scratch& scratch) const {
    using Array = Eigen::Array<Real, Eigen::Dynamic, 1>;
    Eigen::Map<Array> t(scratch.take(count, 1).data(), count);
    Eigen::Map<Array> sums(out, count);
    t = (Eigen::Map<const Array>(x, count) - center()) / scale();
    sums.setZero();
    for (Index k = 0; k <= degree(); ++k) sums = sums * t + state_.scaled_coefficients[k];
  }

  State state_;
};

/// The value at `x`, a number or a vector, of a `Polynomial` or of coefficients listed highest power first.
template <class Coefficients = std::vector<double>, class Data = std::vector<double>>
auto polyval(const Coefficients& coefficients, const Data& x) {
  if constexpr (std::is_same_v<Coefficients, Polynomial>) {
    return coefficients(x);
  } else {
    return Polynomial::from_coefficients(coefficients, {"polyval"})(x);
  }
}

}  // namespace regress
