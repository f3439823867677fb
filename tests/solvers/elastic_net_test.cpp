#include "regress/solvers/elastic_net/elastic_net.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "regress/solvers/solve.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/sparse_data.hpp"

namespace elastic_net_solver_test {

using namespace regress;
using detail::Algorithm;

std::span<const double> to_span(const Vec& values) { return {values.data(), values.data() + values.size()}; }

/// Random data with an offset, and penalty factors of which every `unpenalized_stride`th is 0.
struct Fixture : test::SparseProblem {
  Vec offset;
  Vec factors;

  Fixture(std::uint32_t seed, int rows, int cols, Index unpenalized_stride)
      : SparseProblem(test::make_sparse_problem(seed, rows, cols, std::min(cols, 12))), factors(cols) {
    test::Random random(seed + 1);
    offset = 3 * test::draw_gaussian(random, rows);
    for (Index j = 0; j < cols; ++j)
      factors[j] = (j + 1) % unpenalized_stride == 0 ? 0 : std::pow(10, 2 * random.uniform() - 1);
  }

  detail::Problem make_problem(const detail::DatasetInput& input, double l1, double l2,
                               bool non_negative = false) const {
    return {.data = *input,
            .offset = to_span(offset),
            .l1 = l1,
            .l2 = l2,
            .penalty_factors = to_span(factors),
            .non_negative = non_negative};
  }

  /// The largest violation of the KKT conditions, relative to the column norm and the terms of the residual.
  double compute_kkt_error(const detail::Problem& problem, const Vec& coef, double intercept) const {
    if (!coef.allFinite() || (problem.non_negative && coef.minCoeff() < 0)) return 1;
    const Vec residuals = w.array() * ((y - offset - X * coef).array() - intercept);
    const Vec gradient = X.transpose() * residuals;
    const Vec norms = (X.cwiseAbs2().transpose() * w).cwiseSqrt();
    double largest = std::abs(residuals.sum()) / std::sqrt(w.sum());
    for (Index j = 0; j < coef.size(); ++j) {
      const double smooth_gradient = gradient[j] - factors[j] * problem.l2 * coef[j];
      const double l1 = factors[j] * problem.l1;
      const double descent_rate = problem.non_negative ? smooth_gradient : std::abs(smooth_gradient);
      const double violation =
          coef[j] != 0 ? std::abs(smooth_gradient - std::copysign(l1, coef[j])) : descent_rate - l1;
      if (violation > 0) largest = std::max(largest, violation / norms[j]);
    }
    return largest / ((y - offset).norm() + coef.cwiseProduct(norms).norm());
  }

  double compute_kkt_error(const detail::Problem& problem, const detail::Solution& solution) const {
    CHECK(solution.get_convergence(0).converged);
    return compute_kkt_error(problem, solution.coefs, solution.intercepts[0]);
  }
};

TEST_CASE("the elastic net satisfies the KKT conditions with an offset and penalty factors") {
  const auto [rows, cols, algorithm] =
      GENERATE(std::tuple(60, 12, Algorithm::gram), std::tuple(40, 500, Algorithm::wide),
               std::tuple(3000, 2100, Algorithm::sparse));
  const auto [l1, l2, non_negative] = GENERATE(std::tuple(2.0, 0.0, false), std::tuple(0.01, 5.0, false),
                                               std::tuple(1.0, 1.0, true), std::tuple(0.0, 3.0, true));
  const Index unpenalized_stride = GENERATE_COPY(cols / 4, cols + 1);
  CAPTURE(rows, cols, l1, l2, non_negative, unpenalized_stride);
  const Fixture data(1, rows, cols, unpenalized_stride);
  const detail::DatasetInput input({"test"}, data.X, data.y, data.w);
  const detail::Problem problem = data.make_problem(input, l1, l2, non_negative);
  REQUIRE(detail::select_algorithm(problem) == algorithm);
  CHECK(data.compute_kkt_error(problem, detail::solve(problem)) < 1e-11);
}

TEST_CASE("penalty factors work with dependent, ill-conditioned and badly scaled columns") {
  for (std::uint32_t seed = 0; seed < 200; ++seed) {
    test::Random random(seed);
    const bool is_wide = seed % 4 == 0;
    Fixture data(seed, is_wide ? 20 : 40, is_wide ? 90 : 10, 2 + random.draw_index(is_wide ? 20 : 5));
    const double distance = seed % 3 == 0 ? 0 : std::pow(10, -9 * random.uniform());
    const Vec noise = test::draw_gaussian(random, data.X.rows());
    test::set_column(data.X, 3, Vec(data.X.col(1)) - Vec(data.X.col(5)) + distance * noise);
    if (seed % 5 == 0) data.X.col(2) *= seed % 2 == 0 ? 1e100 : 1e-100;
    const double l1 = std::pow(10, 1 - 8 * random.uniform());
    const double l2 = random.draw_index(2) == 0 ? 0 : std::pow(10, 1 - 10 * random.uniform());
    const detail::DatasetInput input({"test"}, data.X, data.y, data.w);
    const detail::Problem problem = data.make_problem(input, l1, l2, random.draw_index(4) == 0);
    CAPTURE(seed, distance, l1, l2);
    CHECK(data.compute_kkt_error(problem, detail::solve(problem)) < 1e-13);
  }
}

TEST_CASE("an initial point saves iterations and does not change the elastic-net solution") {
  const auto [rows, cols] = GENERATE(std::pair(60, 12), std::pair(40, 500), std::pair(3000, 2100));
  const Fixture data(2, rows, cols, cols / 4);
  const detail::DatasetInput input({"test"}, data.X, data.y, data.w);
  const detail::Problem problem = data.make_problem(input, 2, 0.5);
  const detail::Solution cold = detail::solve(problem);
  const Vec optimum = cold.coefs;
  CHECK(cold.get_convergence(0).iterations > 0);
  CHECK(detail::solve(problem, {.initial_point = to_span(optimum)}).get_convergence(0).iterations == 0);

  const Vec distant_point = -10 * optimum.reverse();
  const detail::Solution warm = detail::solve(problem, {.initial_point = to_span(distant_point)});
  CHECK(data.compute_kkt_error(problem, warm) < 1e-11);
  CHECK(test::relative_error(warm.coefs, cold.coefs) < 1e-8);
}

TEST_CASE("a path with penalty factors starts where the first penalized feature enters") {
  const auto [rows, cols] = GENERATE(std::pair(60, 12), std::pair(40, 500), std::pair(3000, 2100));
  const Fixture data(3, rows, cols, cols / 4);
  const detail::DatasetInput input({"test"}, data.X, data.y, data.w);
  detail::Problem problem = data.make_problem(input, 1, 0);
  const detail::ReducedProblem reduced(problem, {});
  detail::ElasticNetSolver<> solver(*reduced, detail::select_algorithm(problem));
  const double max_l1 = solver.compute_max_l1(1);
  const std::vector<detail::PenaltyStrength> strengths{
      {1.000001 * max_l1}, {0.999999 * max_l1}, {0.05 * max_l1}};
  Indices penalized_counts;
  solver.solve_path(strengths, {}, [&](const detail::PathPoint& point) {
    Vec coef = Vec::Zero(data.X.cols());
    point.coef.scatter(coef.data());
    problem.l1 = strengths[penalized_counts.size()].l1;
    CHECK(data.compute_kkt_error(problem, coef, point.intercept) < 1e-11);
    penalized_counts.push_back((coef.array() * data.factors.array() != 0).count());
  });
  REQUIRE(penalized_counts.size() == 3);
  CHECK(penalized_counts[0] == 0);
  CHECK(penalized_counts[1] == 1);
  CHECK(penalized_counts[2] > 1);
}

TEST_CASE("the elastic net takes the moments that its data set provides") {
  const Fixture fixture(1, 200, 8, 100);
  const Mat X = fixture.X;
  const detail::DatasetInput input({"test"}, X, fixture.y, detail::Weights{});
  int call_count = 0;
  const detail::MomentsProvider provider = [&](bool centered, detail::CrossMoments& moments) {
    ++call_count;
    moments = detail::compute_moments(*input, centered);
  };
  detail::solve({.data = {{"test"}, (*input).X, (*input).Y, {}, &provider}, .l1 = 1});
  CHECK(call_count == 1);
}

}  // namespace elastic_net_solver_test
