#include <algorithm>
#include <vector>

#include "regress/tree/decision_tree_regressor.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/random_data.hpp"

// Fitted trees against the definition, which is worked out here by trying everything.
namespace optimality_test {

using namespace regress;
using test::WithinAbs;

struct Sample {
  Mat X;
  Vec y;
  Vec w;

  double mean(const Indices& rows) const { return w(rows).dot(y(rows)) / w(rows).sum(); }
  double error(const Indices& rows) const {
    return w(rows).dot((y(rows).array() - mean(rows)).square().matrix());
  }

  std::pair<Indices, Indices> divide(const Indices& rows, Index column, double threshold) const {
    std::pair<Indices, Indices> sides;
    for (const Index i : rows) (X(i, column) <= threshold ? sides.first : sides.second).push_back(i);
    return sides;
  }

  /// The largest fall in error by an allowed split on one of `columns`, or -1 if there is none.
  double best_gain(const Indices& rows, Index min_rows, double min_weight, detail::Range columns) const {
    double best = -1;
    for (Index j = columns.first; j < columns.end(); ++j) {
      for (const Index i : rows) {
        const auto [left, right] = divide(rows, j, X(i, j));
        if (std::min(std::ssize(left), std::ssize(right)) < min_rows) continue;
        if (std::min(w(left).sum(), w(right).sum()) < min_weight) continue;
        best = std::max(best, error(rows) - error(left) - error(right));
      }
    }
    return best;
  }
};

TEST_CASE("each node takes the best allowed split, and each leaf has none left") {
  test::Random random(1);
  for (int trial = 0; trial < 60; ++trial) {
    CAPTURE(trial);
    const bool is_wide = trial % 10 == 9;  // Such a tree sorts on demand, and sees one column per node.
    const Index n = 5 + random.draw_index(40);
    const Index p = is_wide ? 30 : 1 + random.draw_index(4);
    Sample data{test::draw_gaussian(random, n, p), test::draw_gaussian(random, n),
                test::draw_gaussian(random, n).array().exp()};
    if (trial % 2 == 0) data.X = data.X.array().round();
    const Index min_rows = 1 + random.draw_index(3);
    const double fraction = trial % 3 == 0 ? 0.1 : 0;
    const double min_decrease = trial % 4 == 0 ? 0.01 : 0;
    const auto model = DecisionTreeRegressor({.min_samples_leaf = min_rows,
                                              .min_weight_fraction_leaf = fraction,
                                              .max_features = is_wide ? 1 : p,
                                              .min_impurity_decrease = min_decrease})
                           .fit(data.X, data.y, data.w);

    std::vector<Indices> members(model.tree().size());
    members[0] = random.permutation(n);
    Vec gains = Vec::Zero(p);
    for (std::size_t k = 0; k < members.size(); ++k) {
      const TreeNode node = model.tree()[k];
      const auto best_gain = [&](detail::Range columns) {
        return data.best_gain(members[k], min_rows, fraction * data.w.sum(), columns);
      };
      if (node.is_leaf()) {
        CHECK_THAT(node.value, WithinAbs(data.mean(members[k]), 1e-13));
        if (!is_wide) CHECK(best_gain({0, p}) < min_decrease * data.w.sum());
        continue;
      }
      const auto [left, right] = data.divide(members[k], node.feature, node.value);
      const double gain = data.error(members[k]) - data.error(left) - data.error(right);
      CHECK_THAT(gain,
                 WithinAbs(best_gain(is_wide ? detail::Range{node.feature, 1} : detail::Range{0, p}), 1e-11));
      CHECK(gain >= min_decrease * data.w.sum());
      gains[node.feature] += gain;
      members.data()[node.left] = left;
      members.data()[node.left + 1] = right;
    }
    if (members.size() > 1)
      CHECK(test::relative_error(model.feature_importances(), gains / gains.sum()) < 1e-11);
  }
}

}  // namespace optimality_test
