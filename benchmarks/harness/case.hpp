#pragma once

#include <Eigen/Core>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <stdexcept>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "harness/measure.hpp"

namespace bench {

using Eigen::Index;
using Mat = Eigen::MatrixXd;
using Vec = Eigen::VectorXd;
using RowMajorMat = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// A matrix in the input form that is being timed.
class Input {
 public:
  Input() = default;

  Input(const Mat& values, const std::string& form) {
    if (form == "row-major") {
      stored_ = RowMajorMat(values);
    } else if (form == "float") {
      stored_ = Eigen::MatrixXf(values.cast<float>());
    } else if (form == "rows") {
      auto& rows = stored_.emplace<Rows>();
      for (const auto& row : values.rowwise()) rows.emplace_back(row.begin(), row.end());
    } else if (form == "block") {
      Mat& whole = stored_.emplace<Framed>().whole;
      whole.setZero(values.rows() + 2, values.cols() + 2);
      whole.block(1, 1, values.rows(), values.cols()) = values;
    } else {
      stored_ = values;
    }
  }

  /// Returns `action(matrix)`, which has one type for all forms.
  template <class Action>
  auto visit(const Action& action) const {
    return std::visit([&](const auto& stored) { return action(view(stored)); }, stored_);
  }

 private:
  using Rows = std::vector<std::vector<double>>;
  struct Framed {
    Mat whole;
  };

  static const auto& view(const auto& stored) { return stored; }
  static Eigen::Block<const Mat> view(const Framed& framed) {
    return framed.whole.block(1, 1, framed.whole.rows() - 2, framed.whole.cols() - 2);
  }

  std::variant<Mat, RowMajorMat, Eigen::MatrixXf, Rows, Framed> stored_;
};

/// One problem as a contender sees it. The files are described in case.py.
class Case {
 public:
  Input X;
  Vec y;
  Vec weights;  ///< Empty unless the case is weighted.

  Case(std::filesystem::path directory, std::string form)
      : directory_(std::move(directory)), form_(std::move(form)) {
    if (exists(file("X.f64"))) X = input("X");
    if (exists(file("y.f64"))) y = vector("y");
    if (exists(file("weights.f64"))) weights = vector("weights");
  }

  const std::string& form() const { return form_; }
  std::filesystem::path file(const std::string& name) const { return directory_ / name; }

  Mat matrix(const std::string& name) const {
    std::ifstream stream(file(name + ".f64"), std::ios::binary);
    Eigen::Vector2d shape = Eigen::Vector2d::Zero();
    stream.read(reinterpret_cast<char*>(shape.data()), sizeof shape);
    Mat values(static_cast<Index>(shape[0]), static_cast<Index>(shape[1]));
    stream.read(reinterpret_cast<char*>(values.data()), bytes_of(values));
    if (!stream) throw std::runtime_error("the case has no " + name);
    return values;
  }

  Vec vector(const std::string& name) const { return matrix(name).reshaped(); }
  double number(const std::string& name) const { return matrix(name).value(); }
  Input input(const std::string& name) const { return {matrix(name), form_}; }

  /// Fits the model to X and y, with the weights if there are any.
  template <class Model>
  Model fit(Model model) const {
    X.visit([&](const auto& features) {
      if constexpr (requires { model.fit(features, y, weights); }) {
        if (weights.size() > 0) return static_cast<void>(model.fit(features, y, weights));
      }
      model.fit(features, y);
    });
    return model;
  }

  /// Records the peak memory of a first run and the best time of several, and returns the first result.
  template <class Work>
  auto time(const Work& work) {
    const PeakMemory memory;
    const Stopwatch watch;
    auto result = work();
    const double first = watch.seconds();
    bytes_ = memory.bytes();
    seconds_ = best_time(work, first, number("budget"));
    return result;
  }

  void write_result(const Mat& answer) const {
    Vec result(answer.size() + 4);
    result << static_cast<double>(answer.size() + 2), 1, seconds_, bytes_, answer.reshaped();
    std::ofstream(file("result.f64"), std::ios::binary)
        .write(reinterpret_cast<const char*>(result.data()), bytes_of(result));
  }

 private:
  static std::streamsize bytes_of(const auto& values) { return values.size() * Index{sizeof(double)}; }

  std::filesystem::path directory_;
  std::string form_;
  double seconds_ = unknown;
  double bytes_ = unknown;
};

/// The answer of a linear model, as every contender gives it: the coefficients, then the intercept.
inline Mat linear_answer(const Vec& coef, double intercept) {
  Vec answer(coef.size() + 1);
  answer << coef, intercept;
  return answer;
}

/// The main function of a family: `program WORK DIRECTORY FORM`. Each work returns its answer.
inline int run(int argc, char** argv, const std::map<std::string, Mat (*)(Case&)>& works) try {
  if (argc != 4) throw std::runtime_error("benchmarks/run starts this program");
  if (!works.contains(argv[1])) throw std::runtime_error(std::string("no work is named ") + argv[1]);
  Case problem(argv[2], argv[3]);
  problem.write_result(works.at(argv[1])(problem));
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

}  // namespace bench
