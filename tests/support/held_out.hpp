#pragma once

#include <string>

#include "regress/core/random.hpp"
#include "regress/csv.hpp"
#include "regress/preprocessing/standard_scaler.hpp"
#include "support/data.hpp"

namespace test {

struct HeldOut {
  regress::Mat X_train, X_test;
  regress::Vec y_train, y_test;
};

/// The complete rows of a table's numeric columns, divided as by scikit-learn's
/// `train_test_split(test_size=0.2, random_state=0)`.
inline HeldOut split_held_out(const regress::Table& table, const std::string& target) {
  const regress::Table numbers = table.select(table.numeric_names()).dropna();
  const regress::Indices order = regress::detail::Random(0).permutation(numbers.rows());
  const auto middle = order.begin() + (numbers.rows() + 4) / 5;
  const regress::Table train = numbers.take(regress::Indices(middle, order.end()));
  const regress::Table test_rows = numbers.take(regress::Indices(order.begin(), middle));
  return {train.drop(target).matrix(), test_rows.drop(target).matrix(), train.vector(target),
          test_rows.vector(target)};
}

inline HeldOut load_california() {
  return split_held_out(regress::read_csv(get_data_path("real/california_housing.csv")),
                        "median_house_value");
}

/// `color` is "red" or "white".
inline HeldOut load_wine(const std::string& color) {
  return split_held_out(
      regress::read_csv(get_data_path("real/winequality-" + color + ".csv"), {.delimiter = ';'}), "quality");
}

/// `data` with X standardized on the training rows, and y divided by `unit`.
inline HeldOut standardize(const HeldOut& data, double unit = 1) {
  const auto scaler = regress::StandardScaler{}.fit(data.X_train);
  return {scaler.transform(data.X_train), scaler.transform(data.X_test), data.y_train / unit,
          data.y_test / unit};
}

/// The held-out R2 of `make_model(seed)`, averaged over three seeds.
template <class MakeModel>
double compute_mean_score(const HeldOut& data, const MakeModel& make_model) {
  double sum = 0;
  for (const unsigned seed : {0U, 1U, 2U}) {
    sum += make_model(seed).fit(data.X_train, data.y_train).score(data.X_test, data.y_test);
  }
  return sum / 3;
}

}  // namespace test
