#include <algorithm>
#include <cmath>
#include <limits>

#include "regress/tree/hist_gradient_boosting_regressor.hpp"
#include "regress/tree/random_forest_regressor.hpp"
#include "support/allocations.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/random_data.hpp"
#include "support/widths.hpp"

// Every prediction path is compared with a recursive definition, on random trees.
namespace traversal_test {

using namespace regress;
using detail::SignedSpan;
using detail::TreeStructure;

constexpr double missing = std::numeric_limits<double>::quiet_NaN();
constexpr std::int32_t feature_count = 3;
constexpr std::int32_t category_count = 12;

/// Feature 0 has more thresholds than fit in a byte, and feature 2 may be categorical.
double draw_value(test::Random& random, Index feature) {
  return static_cast<double>(random.draw_index(feature == 0 ? 900 : category_count + 1));
}

TreeStructure draw_tree(test::Random& random, Index leaf_count, bool has_categories) {
  TreeStructure tree{TreeNodes(1)};
  while (std::ssize(tree.nodes) < 2 * leaf_count - 1) {
    TreeNode& node = SignedSpan(tree.nodes)[random.draw_index(std::ssize(tree.nodes))];
    if (!node.is_leaf()) continue;
    node.feature = static_cast<std::int32_t>(random.draw_index(feature_count));
    node.left = static_cast<std::int32_t>(tree.nodes.size());
    tree.nodes.resize(tree.nodes.size() + 2);
  }
  for (TreeNode& node : tree.nodes) {
    node.value = node.is_leaf() ? random.normal() : draw_value(random, node.feature);
    tree.missing_go_to_left.push_back(static_cast<std::uint8_t>(random.draw_index(2)));
    if (!has_categories) continue;
    auto& categories = tree.left_categories.emplace_back();
    for (std::int32_t k = 0; node.feature == 2 && k < category_count; ++k) {
      if (random.uniform() < 0.2) categories.push_back(k);
    }
  }
  return tree;
}

Mat draw_rows(test::Random& random, Index row_count) {
  Mat X(row_count, feature_count);
  for (Index k = 0; k < X.size(); ++k)
    X(k) = random.uniform() < 0.1 ? missing : draw_value(random, k / row_count);
  return X;
}

double evaluate_tree(const TreeStructure& tree, const Mat& X, Index row, std::size_t index = 0) {
  const TreeNode& node = tree.nodes[index];
  if (node.is_leaf()) return node.value;
  const double value = X(row, node.feature);
  bool goes_left = value <= node.value;
  if (!tree.left_categories.empty() && !tree.left_categories[index].empty())
    goes_left = std::ranges::count(tree.left_categories[index], value) > 0;
  if (detail::is_nan(value)) goes_left = tree.missing_go_to_left[index] != 0;
  return evaluate_tree(tree, X, row, static_cast<std::size_t>(node.left) + (goes_left ? 0 : 1));
}

template <class Model>
Vec predict_each_row(const Model& model, const Mat& X) {
  Vec predictions(X.rows());
  std::vector<double> row(feature_count);
  CHECK(test::count_allocations([&] {
          for (Index i = 0; i < X.rows(); ++i) {
            for (Index j = 0; j < feature_count; ++j) row.data()[j] = X(i, j);
            predictions[i] = model.predict_one(row);
          }
        }) == 0);
  return predictions;
}

TEST_CASE("every prediction path of a boosted model reaches the same leaves") {
  test::Random random(1);
  const Index max_leaf_count = GENERATE(256, 257);  // The limit of the quantized form.
  detail::boosting::Ensemble<> ensemble{.features = {feature_count}, .baseline = 0.25};
  detail::Categories categories;
  categories.matching = detail::CategoryMatching::number;
  for (int k = 0; k < category_count; ++k) {
    categories.spellings.push_back(std::to_string(k));
    categories.values.push_back(k);
  }
  categories.build_index();
  ensemble.encodings.push_back({2, categories});
  for (Index t = 0; t < 43; ++t)
    ensemble.trees.push_back(draw_tree(random, t == 7 ? max_leaf_count : 2 * t + 1, t > 15 && t % 3 != 0));
  ensemble.quantize_trees();
  CHECK(ensemble.quantized_trees.empty() == (max_leaf_count > 256));
  HistGradientBoostingRegressor model;
  model.set_state(ensemble);

  const Mat X = draw_rows(random, GENERATE(260, 300));
  Vec expected = Vec::Constant(X.rows(), ensemble.baseline);
  for (const TreeStructure& tree : ensemble.trees) {
    for (Index i = 0; i < X.rows(); ++i) expected[i] += evaluate_tree(tree, X, i);
  }
  test::for_each_width([&] { CHECK(test::have_same_bits(model.predict(X), expected)); });
  CHECK(test::have_same_bits(predict_each_row(model, X), expected));
}

TEST_CASE("an imported tree or forest routes missing values, and rejects infinities") {
  test::Random random(2);
  Mat X = draw_rows(random, 300);
  Vec mean = Vec::Zero(X.rows());
  detail::ForestState<double> state{.features = {feature_count}};
  for (int t = 0; t < 2; ++t) {
    DecisionTreeRegressor<>& tree = state.trees.emplace_back();
    tree.set_state({{feature_count}, draw_tree(random, 30, false)});
    Vec expected(X.rows());
    for (Index i = 0; i < X.rows(); ++i) expected[i] = evaluate_tree(tree.state().structure, X, i);
    CHECK(tree.predict(X) == expected);
    CHECK(predict_each_row(tree, X) == expected);
    mean += expected / 2;
  }
  RandomForestRegressor forest;
  forest.set_state(state);
  CHECK(forest.predict(X) == mean);
  CHECK(predict_each_row(forest, X) == mean);

  X(7, 1) = std::numeric_limits<double>::infinity();
  CHECK_ERROR(forest.predict(X), InvalidArgument, "X(7, 1) is infinite");
  CHECK_ERROR(forest.predict_one({missing, X(7, 1), 0}), InvalidArgument, "row(1) is infinite");
  CHECK_ERROR(forest.fit({1, 2}, {1, 2}).predict_one({missing}), InvalidArgument, "row(0) is NaN");
}

}  // namespace traversal_test
