#include "regress/statistics/moments.hpp"

#include "regress/numeric/double_double.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/random_data.hpp"
#include "support/threads.hpp"
#include "support/widths.hpp"

namespace moments_pass_test {

using namespace test;
namespace detail = regress::detail;

template <class Data>
Mat compute_lower_products(const Data& X, const Vec& y, const Vec& weights, bool centered) {
  const detail::DatasetInput input({"test"}, X, y, weights);
  return detail::compute_moments(*input, centered, {0, X.rows()})
      .products.template triangularView<Eigen::Lower>();
}

TEST_CASE("compute_moments matches an Eigen expression at every SIMD width and in both storage orders") {
  using Shape = std::pair<Index, Index>;
  const auto [rows, cols] = GENERATE(Shape{5, 6}, Shape{13, 3}, Shape{2501, 7}, Shape{20, 605});
  const bool centered = GENERATE(true, false);
  const Problem problem = make_linear_problem(1, rows, cols);
  const Vec weights = Vec::LinSpaced(rows, 0, 2);
  Mat Z(rows, cols + 1);
  Z << problem.X, problem.y;
  if (centered) Z.rowwise() -= Eigen::RowVectorXd(weights.transpose() * Z / weights.sum());
  const Mat weighted = weights.asDiagonal() * Z.leftCols(cols);
  const Mat expected = Mat(Z.transpose() * weighted).triangularView<Eigen::Lower>();
  for_each_width([&] {
    CHECK(relative_error(compute_lower_products(problem.X, problem.y, weights, centered), expected) < 1e-14);
    CHECK(relative_error(compute_lower_products(RowMajorMat(problem.X), problem.y, weights, centered),
                         expected) < 1e-14);
  });
}

TEST_CASE("compute_moments is accurate with decaying weights and a drifting mean") {
  const Vec steps = Vec::LinSpaced(4000, 3999, 0);
  const Vec weights = (-steps.array() / 20).exp();
  const Vec x = (steps.array() > 2000).select(1e9, steps);
  const double squares = weights.tail(1000).dot(
      (steps.tail(1000).array() - weights.dot(steps) / weights.sum()).square().matrix());
  CHECK_THAT(compute_lower_products(x, x, weights, true)(0, 0), WithinRel(squares, 1e-13));
}

TEST_CASE("products that are partitioned among threads are bitwise reproducible") {
  const Problem problem = make_linear_problem(2, 400, 610);
  const auto run = [&] { return compute_lower_products(problem.X, problem.y, Vec::Ones(400), true); };
  CHECK(have_same_bits(run_with_threads(1, run), run_with_threads(5, run)));
}

TEST_CASE("double-double products are exact at every SIMD width") {
  const double x = 1 + 0x1p-30;
  const Mat X = Mat::Constant(19, 2, x);
  const Mat in{{x, 0x1p-80}, {-1, 0}};
  for_each_width([&] {
    detail::PreciseVec out = detail::PreciseVec::Zero(19, 2);
    detail::add_precise_product(detail::writable(out), detail::view(X), detail::view(in));
    for (Index i = 0; i < 19; ++i) CHECK(detail::get_entry(out, i).high == 0x1p-30 + 0x1p-60 + 0x1p-80);
  });
}

}  // namespace moments_pass_test
