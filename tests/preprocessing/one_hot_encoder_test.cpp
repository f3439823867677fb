#include "regress/preprocessing/one_hot_encoder.hpp"

#include "support/contract.hpp"
#include "support/tables.hpp"

namespace one_hot_encoder_test {

using namespace regress;

Table make_pets() {
  return {{"pet", {"dog", "cat", "dog", "eel", "dog", "cat", "ant"}}, {"legs", {10, 2, 10, 2, 10, 2, 2}}};
}

Names get_output_names(const OneHotEncoderOptions& options) {
  return OneHotEncoder(options).fit(make_pets()).get_feature_names_out();
}

TEST_CASE("OneHotEncoder gives a column to each category, in sorted order") {
  OneHotEncoder encoder;
  const Mat output = encoder.fit_transform(make_pets());
  CHECK(encoder.categories() == std::vector<Names>{{"ant", "cat", "dog", "eel"}, {"2", "10"}});
  CHECK(encoder.get_feature_names_out() ==
        Names{"pet_ant", "pet_cat", "pet_dog", "pet_eel", "legs_2", "legs_10"});
  CHECK(output.topRows(2) == Mat{{0, 0, 1, 0, 0, 1}, {0, 1, 0, 0, 1, 0}});
  CHECK(encoder.transform(Table{{"LEGS", {2}}, {"extra", {"x"}}, {"Pet", {"eel"}}}) ==
        Mat{{0, 0, 0, 1, 1, 0}});
  CHECK(test::contents(encoder.inverse_transform(output)) == test::contents(make_pets()));
  CHECK(OneHotEncoder<float>{}.fit_transform(make_pets()) == output.cast<float>());
}

TEST_CASE("OneHotEncoder drops and groups categories") {
  CHECK(get_output_names({.drop = Drop::first}) == Names{"pet_cat", "pet_dog", "pet_eel", "legs_10"});
  CHECK(get_output_names({.drop = Drop::if_binary}) ==
        Names{"pet_ant", "pet_cat", "pet_dog", "pet_eel", "legs_10"});
  const Names grouped{"pet_cat", "pet_dog", "pet_infrequent_sklearn", "legs_2", "legs_10"};
  CHECK(get_output_names({.min_frequency = 2}) == grouped);
  CHECK(get_output_names({.min_frequency = 0.2}) == grouped);
  CHECK(get_output_names({.max_categories = 3}) == grouped);
  CHECK(get_output_names({.drop = Drop::if_binary, .min_frequency = 3}) ==
        Names{"pet_infrequent_sklearn", "legs_10"});
  CHECK_ERROR(get_output_names({.min_frequency = -1}), InvalidArgument, "min_frequency is -1");
  CHECK_ERROR(get_output_names({.max_categories = 0}), InvalidArgument, "max_categories is 0");

  const auto encoder = OneHotEncoder({.drop = Drop::first, .min_frequency = 2}).fit(make_pets());
  CHECK(encoder.infrequent_categories() == std::vector<Names>{{"ant", "eel"}, {}});
  CHECK(encoder.inverse_transform(encoder.transform(make_pets().head(4))).text("pet") ==
        Names{"dog", "cat", "dog", "infrequent_sklearn"});
}

TEST_CASE("an unseen category is an error unless an option allows it") {
  const Table fox{{"pet", {"cat", "fox"}}, {"legs", {2, 4}}};
  const auto transform_second_row = [&](HandleUnknown rule) -> Mat {
    return OneHotEncoder({.handle_unknown = rule, .min_frequency = 2}).fit(make_pets()).transform(fox).row(1);
  };
  CHECK_ERROR(transform_second_row(HandleUnknown::error), InvalidArgument,
              "column \"pet\" has \"fox\" in row 1, a category that fit did not see; set handle_unknown");
  CHECK(transform_second_row(HandleUnknown::ignore) == Mat::Zero(1, 5));
  CHECK(transform_second_row(HandleUnknown::infrequent_if_exist) == Mat{{0, 0, 1, 0, 0}});
}

// The shared contract assumes continuous features, and rejects NaN, which here is a category.
TEST_CASE("OneHotEncoder satisfies the transformer contract") {
  const test::Problem problem = test::make_linear_problem(1, 60, 4);
  const Mat X = problem.X.array().round();
  const OneHotEncoder unfitted({.handle_unknown = HandleUnknown::infrequent_if_exist, .min_frequency = 4});
  test::check_value_semantics(unfitted, X, problem.y);
  test::check_invariance(unfitted, X, problem.y, {});
  test::check_smallest_input(unfitted, X, problem.y, {});
  CHECK_ERROR(unfitted.transform(X), NotFitted, "not fitted");

  OneHotEncoder encoder;
  const double missing = std::numeric_limits<double>::quiet_NaN();
  encoder.fit(std::vector{missing, -0.0, 100000.0, 0.0});
  CHECK_ERROR(encoder.fit(Table{}), InvalidArgument, "empty");
  CHECK_ERROR(encoder.fit(make_pets(), SampleWeight(Vec::Ones(2))), InvalidArgument,
              "sample_weight is 2 x 1");
  CHECK_ERROR(encoder.fit(std::vector{std::numeric_limits<double>::infinity()}), InvalidArgument, "infinite");
  CHECK_ERROR(encoder.transform(X), InvalidArgument, "60 x 4");
  CHECK(encoder.get_feature_names_out() == Names{"x0_0", "x0_100000", "x0_nan"});
  CHECK(encoder.transform(std::vector{missing}) == Mat{{0, 0, 1}});
  CHECK_ERROR(encoder.fit_transform(Vec::LinSpaced(70'000, 0, 1)), InvalidArgument, "70000 x 70000");
}

}  // namespace one_hot_encoder_test
