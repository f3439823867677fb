#pragma once

#include <cstddef>
#include <initializer_list>
#include <vector>

#include "regress/data/input_forms.hpp"

namespace regress::detail {

/// A number in a braced list. Unlike a `double`, it accepts an integer variable without a narrowing error.
struct BracedNumber {
  double value;

  BracedNumber(Number auto number) : value(static_cast<double>(number)) {}
};

/// One sample of a braced list: a number, or a list of numbers.
class BracedRow {
 public:
  BracedRow(Number auto number) : values_{static_cast<double>(number)} {}

  BracedRow(std::initializer_list<BracedNumber> numbers) {
    for (const BracedNumber number : numbers) values_.push_back(number.value);
  }

  const double* data() const { return values_.data(); }
  std::size_t size() const { return values_.size(); }

 private:
  std::vector<double> values_;
};

/// The type of a braced X, which cannot be deduced: `{1, 2, 3}` is a column, and `{{1, 2, 3}}` is a row.
using BracedRows = std::vector<BracedRow>;

}  // namespace regress::detail
