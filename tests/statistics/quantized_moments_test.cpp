#include "regress/statistics/quantized_moments.hpp"

#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/random_data.hpp"
#include "support/widths.hpp"

namespace quantized_moments_test {

using namespace test;
namespace detail = regress::detail;

/// The largest error of a quantized product, relative to the norms of its two columns.
template <class Data>
double compute_product_error(const Data& X, const Mat& Y, const Vec& weights, bool centered) {
  const detail::DatasetInput input({"test"}, X, Y, weights, detail::Targets::many);
  const detail::CrossMoments moments = detail::compute_quantized_moments(*input, centered, {0, X.rows()});
  Mat Z(X.rows(), X.cols() + Y.cols());
  Z << X.template cast<double>(), Y;
  const Vec mean = centered ? Vec(Z.transpose() * weights / weights.sum()) : Vec::Zero(Z.cols());
  CHECK(relative_error(moments.mean.col(0), mean) < 1e-14);
  Z = weights.cwiseSqrt().asDiagonal() * (Z.rowwise() - mean.transpose());
  CHECK(relative_error(moments.target_squares, Z.rightCols(Y.cols()).colwise().squaredNorm().transpose()) <
        1e-13);
  const Vec norms = Z.colwise().norm();
  Mat errors = Mat::Zero(Z.cols(), X.cols());
  for (Index j = 0; j < X.cols(); ++j) {
    for (Index i = j; i < Z.cols(); ++i)
      errors(i, j) = (moments.products(i, j) - Z.col(i).dot(Z.col(j))) / (norms[i] * norms[j]);
  }
  return relative_error(errors, Mat::Zero(Z.cols(), X.cols()));
}

TEST_CASE(
    "quantized products are within the quantization error at every SIMD width and in each storage form") {
  using Shape = std::pair<Index, Index>;
  const auto [rows, cols] = GENERATE(Shape{5, 6}, Shape{32, 3}, Shape{4601, 37}, Shape{20, 605});
  const bool centered = GENERATE(true, false);
  CAPTURE(rows, cols, centered);
  Random random(1);
  const Eigen::MatrixXf floats = (draw_gaussian(random, rows, cols).array() + 1).cast<float>();
  const Mat X = floats.cast<double>();
  const Mat Y = draw_gaussian(random, rows, cols == 3 ? 19 : 1);
  const Vec weights = Vec::LinSpaced(rows, 0, 2);
  for_each_width([&] {
    CHECK(compute_product_error(X, Y, weights, centered) < detail::quantization_error);
    if (cols > 600) return;
    CHECK(compute_product_error(RowMajorMat(X), Y, weights, centered) < detail::quantization_error);
    CHECK(compute_product_error(floats, Y, weights, centered) < detail::quantization_error);
  });
}

TEST_CASE("quantized products do not overflow on extreme distributions") {
  constexpr Index rows = 1022;
  Random random(2);
  Mat X = Mat::Zero(rows, 7);
  X.col(0).setConstant(-1e60);
  X.col(1).setConstant(1e-60);
  X(3, 2) = 1;
  X(3, 3) = X(4, 3) = -1;
  X(600, 4) = -5;
  X.col(5) = draw_gaussian(random, rows).cwiseQuotient(draw_gaussian(random, rows));
  X.col(6) = (8 * draw_gaussian(random, rows)).array().exp();
  for_each_width([&] {
    // Equal values have equal rounding errors, which do not average out.
    CHECK(compute_product_error(X, X.col(5), Vec::Ones(rows), false) < 4 * detail::quantization_error);
  });
}

}  // namespace quantized_moments_test
