#include "regress/model_selection/grid_search.hpp"

#include <sstream>

#include "regress/core/progress_bar.hpp"
#include "regress/linear/ridge.hpp"
#include "regress/model_selection/cross_val.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/random_data.hpp"

namespace grid_search_test {

using namespace regress;

Ridge<> make_ridge(double alpha) { return Ridge({.alpha = alpha}); }

TEST_CASE("grid_search accepts a list that mixes integers and floating-point numbers") {
  const auto [X, y] = test::make_linear_problem(6, 60, 3);
  CHECK(grid_search(make_ridge, {100, 0.5, 1000}, X, y).best_params == 0.5);
}

TEST_CASE("grid_search scores each candidate, and refits the first with the best score") {
  const auto [X, y] = test::make_linear_problem(6, 60, 20, 4);
  const Vec w = Vec::LinSpaced(60, 1, 2);
  const std::vector alphas{0.0, 20.0, 20.0, 1e4};
  const auto search = grid_search(make_ridge, alphas, X, y, 4, Scoring::neg_mean_absolute_error, w);
  for (Index k = 0; k < 4; ++k) {
    CHECK(
        test::have_same_bits(search.scores.row(k).transpose(),
                             cross_val_score(make_ridge(alphas.data()[k]), X, y, 4, mean_absolute_error, w)));
  }
  CHECK(search.best_index == 1);
  CHECK(search.best_params == 20);
  CHECK(search.best_score == search.scores.row(1).mean());
  CHECK(test::relative_error(search.best_estimator.coef(), make_ridge(20).fit(X, y, w).coef()) < 1e-13);
}

TEST_CASE("grid_search on shuffled folds matches explicit refits, for more than 16 candidates") {
  const test::Problem data = test::make_linear_problem(3, 4001, 3);
  const Vec alphas = Vec::LinSpaced(19, 0, 900);
  const KFold folds({.n_splits = 3, .shuffle = true});

  const Mat scores = grid_search(make_ridge, alphas, data.X, data.y, folds).scores;
  Index fold = 0;
  for (const auto& [train, test_rows] : folds.split(data.X)) {
    const auto columns = Eigen::seqN(0, 3);
    for (const Index k : {0, 15, 16, 18}) {
      const auto model = make_ridge(alphas[k]).fit(data.X(train, columns), data.y(train));
      CHECK_THAT(scores(k, fold),
                 test::WithinRel(model.score(data.X(test_rows, columns), data.y(test_rows)), 1e-12));
    }
    ++fold;
  }
}

TEST_CASE("grid_search reports progress, can be cancelled, and names an invalid candidate") {
  const auto problem = test::make_linear_problem(7, 30, 2);
  std::ostringstream out;
  CHECK(grid_search(make_ridge, {1e3, 0.1}, problem.X, problem.y, {.cv = 2, .progress = ProgressBar(out)})
            .best_params == 0.1);
  CHECK_THAT(out.str(), test::contains("\rgrid_search [###############               ] 50% (2/4)\r"));
  CHECK(out.str().ends_with("#] 100% (4/4)\n"));
  const auto stop = [](const Progress& progress) { return progress.done < 3; };
  CHECK_ERROR(grid_search(make_ridge, {1.0, 2.0}, problem.X, problem.y, {.progress = stop}), Cancelled,
              "after 3 of 10");
  CHECK_ERROR(grid_search(make_ridge, {1.0, -2.0}, problem.X, problem.y), InvalidArgument,
              "fold 0 of candidate 1 failed");
  CHECK_ERROR(grid_search(make_ridge, Vec(), problem.X, problem.y), InvalidArgument, "candidates is empty");
}

}  // namespace grid_search_test
