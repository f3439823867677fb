#pragma once

#include <atomic>
#include <memory>

#include "regress/core/types.hpp"

// Estimators as a user writes them: plain classes that use none of the library's internals.
namespace user {

using regress::Index;
using regress::Mat;
using regress::Vec;

/// Shifts the rows by one: row i of the output is row i - 1 of the input.
struct Lag {
  void fit(const Mat& /*X*/) {}

  Mat transform(const Mat& X) const {
    Mat lagged = Mat::Zero(X.rows(), X.cols());
    lagged.bottomRows(X.rows() - 1) = X.topRows(X.rows() - 1);
    return lagged;
  }
};

/// Appends the absolute values, a tile at a time, and records whether a tile exceeded 2048 rows.
struct AppendMagnitudes {
  Index width = 0;
  std::shared_ptr<std::atomic<bool>> received_large_tile = std::make_shared<std::atomic<bool>>(false);

  void fit(const Mat& X) { width = X.cols(); }
  Index n_features_out() const { return 2 * width; }

  void transform_rows(const regress::ConstTile& in, regress::Tile out) const {
    if (in.rows() > 2048) *received_large_tile = true;
    out << in, in.cwiseAbs();
  }

  Mat transform(const Mat& X) const {
    Mat out(X.rows(), n_features_out());
    out << X, X.cwiseAbs();
    return out;
  }
};

/// Predicts the weighted mean, plus a const member that makes the class non-assignable.
struct Mean {
  const double offset = 0;
  double value = 0;

  void fit(const Mat& /*X*/, const Vec& y) { value = y.mean(); }
  void fit(const Mat& /*X*/, const Vec& y, const Vec& weights) { value = y.dot(weights) / weights.sum(); }
  Vec predict(const Mat& X) const { return Vec::Constant(X.rows(), value + offset); }
};

/// Predicts the first feature, as a `std::vector`, and takes no weights.
struct FirstFeature {
  void fit(const Mat& /*X*/, const Vec& /*y*/) {}
  std::vector<double> predict(const Mat& X) const { return {X.col(0).begin(), X.col(0).end()}; }
};

}  // namespace user
