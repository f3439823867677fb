#include <algorithm>
#include <set>

#include "regress/model_selection/cv.hpp"
#include "support/catch.hpp"

namespace splitters_test {

using namespace regress;
using Lists = std::vector<Indices>;

Lists get_test_rows(const std::vector<Split>& splits) {
  Lists tests;
  for (const Split& split : splits) tests.push_back(split.test);
  return tests;
}

const std::vector<int> groups{5, 5, 1, 1, 9, 3, 3, 3, 7, 7, 2, 8};

TEST_CASE("split accepts the data instead of its row count") {
  CHECK(get_test_rows(KFold(3).split(Mat(7, 2))) == get_test_rows(KFold(3).split(7)));
  CHECK(get_test_rows(LeaveOneOut{}.split(groups)) == get_test_rows(LeaveOneOut{}.split(12)));
}

TEST_CASE("A splitter accepts n_splits with or without braces") {
  CHECK(KFold{3}.get_n_splits() == 3);
  CHECK(KFold(std::size_t{3}).get_n_splits() == 3);
  CHECK(KFold({3, true}).options().shuffle);
#ifndef __clang__  // Clang accepts these too, but warns about the redundant braces.
  CHECK(KFold({3}).get_n_splits() == 3);
  CHECK(TimeSeriesSplit({3}).get_n_splits() == 3);
  CHECK(GroupKFold({3}).get_n_splits() == 3);
#endif
}

TEMPLATE_TEST_CASE("random_state accepts a variable of any integer type", "", int, unsigned, Index,
                   std::size_t) {
  const auto folds = [](TestType seed) {
    return get_test_rows(KFold({.shuffle = true, .random_state = seed}).split(11));
  };
  CHECK(folds(42) == get_test_rows(KFold({.shuffle = true, .random_state = 42}).split(11)));
  CHECK(folds(42) != folds(43));
  CHECK_ERROR(KFold({.random_state = 1LL << 32}), InvalidArgument, "random_state is 4294967296");
}

TEST_CASE("The splitters match scikit-learn 1.9") {
  CHECK(get_test_rows(KFold(3).split(7)) == Lists{{0, 1, 2}, {3, 4}, {5, 6}});
  CHECK(get_test_rows(KFold({.n_splits = 3, .shuffle = true, .random_state = 42}).split(11)) ==
        Lists{{0, 5, 9, 10}, {1, 2, 4, 8}, {3, 6, 7}});
  CHECK(get_test_rows(GroupKFold({.n_splits = 3}, groups).split(12)) ==
        Lists{{5, 6, 7, 11}, {2, 3, 8, 9}, {0, 1, 4, 10}});
  CHECK(get_test_rows(GroupKFold({.n_splits = 3, .shuffle = true, .random_state = 4}).split(groups)) ==
        Lists{{0, 1, 4, 8, 9}, {2, 3, 10}, {5, 6, 7, 11}});
  CHECK(TimeSeriesSplit({.n_splits = 3, .max_train_size = 4, .test_size = 2, .gap = 1}).split(10) ==
        std::vector<Split>{{{0, 1, 2}, {4, 5}}, {{1, 2, 3, 4}, {6, 7}}, {{3, 4, 5, 6}, {8, 9}}});
  CHECK(TimeSeriesSplit(2).split(7) == std::vector<Split>{{{0, 1, 2}, {3, 4}}, {{0, 1, 2, 3, 4}, {5, 6}}});
  CHECK(LeaveOneOut{}.split(3) == std::vector<Split>{{{1, 2}, {0}}, {{0, 2}, {1}}, {{0, 1}, {2}}});
}

TEST_CASE("GroupKFold partitions the rows, and no group has both training and test rows") {
  detail::Random random(GENERATE(1U, 2U, 3U, 4U));
  const Index n = 40 + random.draw_index(40);
  Indices labels;
  for (Index i = 0; i < n; ++i) labels.push_back(random.draw_index(12));
  Indices tested;
  for (const auto& [train, test_rows] : GroupKFold(labels, {.n_splits = 4}).split(n)) {
    std::set<Index> trained_groups;
    for (const Index i : train) trained_groups.insert(labels.data()[i]);
    CHECK(
        std::ranges::none_of(test_rows, [&](Index i) { return trained_groups.contains(labels.data()[i]); }));
    CHECK(std::ssize(train) + std::ssize(test_rows) == n);
    tested.insert(tested.end(), test_rows.begin(), test_rows.end());
  }
  std::ranges::sort(tested);
  CHECK(tested == detail::make_iota(n));
}

TEST_CASE("Groups accepts numbers or strings in any vector type") {
  const Lists expected{{0, 2}, {1, 3}};
  CHECK(get_test_rows(GroupKFold({.n_splits = 2, .groups = {7, 3, 7, 3}}).split(4)) == expected);
  CHECK(get_test_rows(GroupKFold({.n_splits = 2}, {"b", "a", "b", "a"}).split(4)) == expected);
  CHECK(get_test_rows(GroupKFold(2).split(4, Names{"b", "a", "b", "a"})) == expected);
  CHECK(get_test_rows(GroupKFold(2).split(Eigen::Vector4i(7, 3, 7, 3))) == expected);
  constexpr std::int64_t large = std::int64_t{1} << 60;  // As doubles, these would be one group.
  CHECK(get_test_rows(GroupKFold(2).split(std::vector{large + 1, large, large + 1, large})) == expected);
}

TEST_CASE("Invalid splitter options are rejected") {
  CHECK_ERROR(KFold(5).split(3), InvalidArgument, "KFold::split: n_splits is 5 but the number of rows is 3");
  CHECK_ERROR(KFold(1).split(3), InvalidArgument, "n_splits is 1 but must be at least 2");
  CHECK_ERROR(GroupKFold({.n_splits = 8}, groups).split(12), InvalidArgument, "number of groups is 7");
  CHECK_ERROR(GroupKFold{}.split(12), InvalidArgument, "groups has 0 labels but there are 12 rows");
  CHECK_ERROR(Groups({1, std::numeric_limits<double>::quiet_NaN()}), InvalidArgument, "groups(1) is NaN");
  CHECK_ERROR(TimeSeriesSplit(5).split(5), InvalidArgument, "none of the 5 rows to train on");
  CHECK_ERROR(TimeSeriesSplit({.gap = -1}).split(50), InvalidArgument, "gap is -1");
  CHECK_ERROR(LeaveOneOut{}.split(1), InvalidArgument, "at least 2");
  CHECK_ERROR(LeaveOneOut{}.split(100'000), InvalidArgument, "100000 x 100000");
  CHECK_ERROR(Cv(std::vector<Split>{{{0, 1}, {4}}}).split(4), InvalidArgument, "test row 4 but X has 4 rows");
  CHECK_ERROR(Cv(std::vector<Split>{{{}, {1}}}).split(4), InvalidArgument, "no training rows");
  CHECK_ERROR(Cv(std::vector<Split>{}).split(4), InvalidArgument, "cv has no folds");
}

}  // namespace splitters_test
