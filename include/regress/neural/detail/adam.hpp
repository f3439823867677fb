#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include "regress/neural/detail/backpropagation.hpp"

namespace regress::detail {

struct AdamSettings {
  double learning_rate = 0;
  double beta_1 = 0;
  double beta_2 = 0;
  double epsilon = 0;
};

/// Adam (Kingma and Ba, 2015), with the bias corrections folded into the step size.
template <class Real = double>
class Adam {
 public:
  Adam(const AdamSettings& settings, const Network& network)
      : settings_(settings), means_(zero_layers(network)), squares_(means_) {}

  void step(Network& network, const std::vector<Layer>& gradient) {
    const auto time = static_cast<double>(++steps_);
    rate_ = settings_.learning_rate * std::sqrt(1 - std::pow(settings_.beta_2, time)) /
            (1 - std::pow(settings_.beta_1, time));
    for (std::size_t l = 0; l < gradient.size(); ++l) {
      update(flat(network.layers[l].coef), gradient[l].coef.data(), flat(means_[l].coef),
             flat(squares_[l].coef));
      update(flat(network.layers[l].intercept), gradient[l].intercept.data(), flat(means_[l].intercept),
             flat(squares_[l].intercept));
    }
  }

 private:
  using Values = Eigen::Map<Eigen::ArrayX<Real>>;

  static Values flat(auto& dense) { return {dense.data(), dense.size()}; }

  void update(Values parameters, const double* gradient, Values mean, Values square) const {
    const Eigen::Map<const Eigen::ArrayX<Real>> slope(gradient, parameters.size());
    mean = settings_.beta_1 * mean + (1 - settings_.beta_1) * slope;
    square = settings_.beta_2 * square + (1 - settings_.beta_2) * slope.square();
    parameters -= rate_ * mean / (square.sqrt() + settings_.epsilon);
    if (steps_ % 256 != 0) return;
    // What belongs to a dead unit decays for ever, and would end among the slow denormal numbers.
    for (Values values : {parameters, mean, square}) {
      for (double& value : values) value = std::abs(value) < 1e-100 ? 0 : value;
    }
  }

  AdamSettings settings_;
  std::vector<Layer> means_;
  std::vector<Layer> squares_;
  Index steps_ = 0;
  double rate_ = 0;
};

}  // namespace regress::detail
