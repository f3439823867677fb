#pragma once

#include <concepts>

#include "regress/core/types.hpp"

namespace regress {

/// One fold: the rows to fit on, and the rows to score on.
struct Split {
  Indices train = {};
  Indices test = {};

  bool operator==(const Split&) const = default;
};

/// Divides `n` rows into folds: `split(n)` is a range of `Split`.
template <class T>
concept Splitter = std::copy_constructible<T> && requires(const T& splitter, Index n) {
  { splitter.split(n).begin()->train } -> std::convertible_to<Indices>;
  { splitter.split(n).begin()->test } -> std::convertible_to<Indices>;
};

}  // namespace regress
