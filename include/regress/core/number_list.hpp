#pragma once

#include <initializer_list>
#include <iterator>
#include <vector>

#include "regress/core/language.hpp"

namespace regress {

/// The type of an option that is a list of numbers. It accepts one number, a braced list, a `std::vector` or
/// an Eigen vector.
struct NumberList : std::vector<double> {
  NumberList() = default;
  NumberList(double value) : std::vector<double>{value} {}
  NumberList(std::initializer_list<double> values) : std::vector<double>(values) {}

  template <class Values>
    requires requires(const Values& values) { static_cast<double>(values[std::size(values) - 1]); }
  NumberList(const Values& values) {
    for (decltype(std::size(values)) i = 0; i < std::size(values); ++i)
      push_back(static_cast<double>(values[i]));
  }
};

}  // namespace regress
