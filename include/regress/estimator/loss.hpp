#pragma once

#include <array>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "regress/core/error.hpp"

namespace regress {

/// The loss of an error e = y - prediction. Each estimator documents the losses that it supports.
enum class Loss {
  squared_error,                ///< e^2 / 2
  huber,                        ///< e^2 / 2 up to |e| = epsilon, and linear beyond
  epsilon_insensitive,          ///< max(0, |e| - epsilon)
  squared_epsilon_insensitive,  ///< The square of that
  absolute_error,               ///< |e|
  poisson,                      ///< Half the Poisson deviance, with a log link
  gamma,                        ///< Half the gamma deviance, with a log link
  quantile                      ///< The pinball loss: max(quantile e, (quantile - 1) e)
};

namespace detail {

constexpr std::string_view get_name(Loss loss) {
  constexpr std::array<std::string_view, 8> names{"squared_error",
                                                  "huber",
                                                  "epsilon_insensitive",
                                                  "squared_epsilon_insensitive",
                                                  "absolute_error",
                                                  "poisson",
                                                  "gamma",
                                                  "quantile"};
  const auto index = static_cast<std::size_t>(loss);
  return index < names.size() ? names[index] : "not a value of Loss";
}

/// Throws unless the option `loss` is one of `supported_losses`.
inline void require_loss(ErrorContext context, Loss loss, std::initializer_list<Loss> supported_losses) {
  std::string names;
  for (const Loss supported : supported_losses) {
    if (supported == loss) return;
    names.append(names.empty() ? "" : ", ").append(get_name(supported));
  }
  fail(context, "loss is ", get_name(loss), " but must be one of ", names);
}

}  // namespace detail
namespace detail::files {

void describe(auto& archive, Loss& loss) {
  using enum Loss;
  const auto choice = [](Loss value) { return std::pair(value, get_name(value)); };
  archive.enumeration(loss, {choice(squared_error), choice(huber), choice(epsilon_insensitive),
                             choice(squared_epsilon_insensitive), choice(absolute_error), choice(poisson),
                             choice(gamma), choice(quantile)});
}

}  // namespace detail::files
}  // namespace regress
