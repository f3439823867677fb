#pragma once

#include <algorithm>
#include <cmath>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "regress/core/finite.hpp"
#include "support/data.hpp"

namespace test {

/// One of NIST's linear problems, with its certified values. Parameters start with the intercept, if any.
struct NistProblem {
  regress::Mat X;  ///< As in the file: one column, except for Longley.
  regress::Vec y;
  std::vector<double> estimates;
  std::vector<double> deviations;
  double residual_deviation = 0;
  double r_squared = 0;
  bool has_intercept = false;

  regress::Index feature_count() const { return std::ssize(estimates) - (has_intercept ? 1 : 0); }

  /// The model's columns: the powers of x, rounded.
  regress::Mat design() const {
    if (X.cols() > 1) return X;
    regress::Mat powers(X.rows(), feature_count());
    for (regress::Index i = 0; i < X.rows(); ++i) {
      for (regress::Index k = 0; k < feature_count(); ++k)
        powers(i, k) = std::pow(X(i, 0), static_cast<double>(k + 1));
    }
    return powers;
  }
};

inline NistProblem read_nist(const std::string& name) {
  std::ifstream file(get_data_path("nist/" + name + ".dat"));
  NistProblem problem;
  std::vector<double> values;
  regress::Index rows = 0;
  std::string line;
  for (int number = 1; std::getline(file, line); ++number) {
    std::istringstream words(line);
    std::string word;
    double value = 0;
    if (number > 60) {
      const std::size_t before = values.size();
      while (words >> value) values.push_back(value);
      rows += values.size() > before ? 1 : 0;
    } else if (words >> word && word.size() <= 3 && word[0] == 'B' && words >> value) {
      problem.has_intercept = problem.has_intercept || word == "B0";
      problem.estimates.push_back(value);
      words >> problem.deviations.emplace_back();
    } else if (word == "R-Squared") {
      words >> problem.r_squared;
    } else if (word == "Standard" && words >> word >> value) {
      problem.residual_deviation = value;
    }
  }
  const regress::Mat table =
      Eigen::Map<regress::Mat>(values.data(), std::ssize(values) / rows, rows).transpose();
  problem.y = table.col(0);
  problem.X = table.rightCols(table.cols() - 1);
  return problem;
}

/// The number of correct significant digits, at most 15.
inline double count_correct_digits(double value, double certified) {
  if (!regress::detail::is_finite(value)) return 0;
  const double error = std::abs(value - certified) / (certified == 0 ? 1 : std::abs(certified));
  return -std::log10(std::max(error, 1e-15));
}

}  // namespace test
