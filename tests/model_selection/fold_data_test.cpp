#include "regress/model_selection/detail/fold_data.hpp"

#include "regress/model_selection/cv.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/random_data.hpp"

namespace fold_data_test {

using namespace regress;
using detail::CrossMoments;

void check_moments(const CrossMoments& moments, const Mat& X, const Vec& y, const Vec& w,
                   const Indices& rows) {
  const Vec weights = w(rows);
  Mat Z(weights.size(), X.cols() + 1);
  for (Index i = 0; i < Z.rows(); ++i) Z.row(i) << X.row(rows.data()[i]), y[rows.data()[i]];
  const Vec mean = Z.transpose().lazyProduct(weights) / weights.sum();
  Z = weights.cwiseSqrt().asDiagonal() * (Z.rowwise() - mean.transpose());
  const Mat expected = Z.transpose().lazyProduct(Z.leftCols(X.cols()));
  const Mat difference = Mat(moments.products - expected).triangularView<Eigen::Lower>();
  CHECK(difference.norm() <= 1e-12 * std::max(1.0, expected.norm()));
  CHECK(test::relative_error(moments.mean.rowwise().sum(), mean) < 1e-13);
}

TEST_CASE("The merged moments of a fold are not affected by an outlier in other rows") {
  auto [X, y] = test::make_linear_problem(1, 70, 3);
  X(5, 1) = 1e12;
  const Vec w = Vec::LinSpaced(70, 0.5, 3);
  const test::RowMajorMat row_major = X;
  const Cv cv =
      GENERATE(Cv(4), Cv(KFold({.n_splits = 3, .shuffle = true})), Cv(LeaveOneOut{}), Cv(TimeSeriesSplit(3)));
  const detail::DatasetInput inputs[] = {{{"test"}, X, y, w}, {{"test"}, row_major, y, w}};
  for (const detail::DatasetInput& input : inputs) {
    const detail::FoldData<> folds(*input, cv.make_folds({"test"}, 70));
    Index k = 0;
    for (const auto& [train, test_rows] : cv.split(70)) {
      check_moments(detail::compute_moments(*folds.train(k), true), X, y, w, train);
      check_moments(folds.test_moments(k++, true), X, y, w, test_rows);
    }
    check_moments(folds.moments(true), X, y, w, detail::make_iota(70));
  }
}

TEST_CASE("Shuffled folds that span many tiles have the correct moments") {
  const auto [X, y] = test::make_linear_problem(2, 4001, 2);
  const Vec w = Vec::LinSpaced(4001, 0, 3);
  const KFold cv({.n_splits = 3, .shuffle = true});
  const detail::DatasetInput input({"test"}, X, y, w);
  const detail::FoldData<> folds(*input, cv.make_folds({"test"}, 4001));
  for (Index k = 0; k < 3; ++k)
    check_moments(folds.test_moments(k, true), X, y, w, cv.split(4001).data()[k].test);
}

}  // namespace fold_data_test
