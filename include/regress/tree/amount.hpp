#pragma once

#include <cmath>
#include <concepts>
#include <string_view>

#include "regress/core/option_checks.hpp"

namespace regress {

/// Rules for `max_features`, as functions of the number of columns.
enum class MaxFeatures { sqrt, log2 };

/// A number of rows or columns: an integer is a count, and a floating-point number a fraction of them all.
/// So `1` is one, and `1.0` is all.
struct Amount {
  enum class Kind { count, fraction, sqrt, log2 };

  Kind kind = Kind::fraction;
  double value = 1;

  constexpr Amount() = default;
  constexpr Amount(std::integral auto count) : kind(Kind::count), value(static_cast<double>(count)) {}
  constexpr Amount(std::floating_point auto fraction) : value(static_cast<double>(fraction)) {}
  constexpr Amount(MaxFeatures rule) : kind(rule == MaxFeatures::sqrt ? Kind::sqrt : Kind::log2) {}

  friend bool operator==(const Amount&, const Amount&) = default;
};

namespace detail {

/// The unrounded count that the option `name` specifies out of `total`. It is at least `min_count`.
inline double resolve_amount(ErrorContext context, std::string_view name, Amount amount, Index total,
                             Index min_count = 1) {
  const auto total_count = static_cast<double>(total);
  const auto lower_bound = static_cast<double>(min_count);
  switch (amount.kind) {
    case Amount::Kind::count:
      require_option(context, name, amount.value, amount.value >= lower_bound,
                     concat("at least ", min_count));
      return amount.value;
    case Amount::Kind::fraction:
      require_option(context, name, amount.value, amount.value > 0 && amount.value <= 1,
                     "an integer, or a fraction above 0 and at most 1");
      return std::fmax(amount.value * total_count, lower_bound);
    default:
      return std::fmax(amount.kind == Amount::Kind::sqrt ? std::sqrt(total_count) : std::log2(total_count),
                       lower_bound);
  }
}

}  // namespace detail
namespace detail::files {

/// The kind is stored explicitly, because JSON tools rewrite 1.0 as 1.
void describe(auto& archive, Amount& amount) {
  archive.object([&] {
    using Kind = Amount::Kind;
    archive.custom_field("kind", [&] {
      archive.enumeration(
          amount.kind,
          {{Kind::count, "count"}, {Kind::fraction, "fraction"}, {Kind::sqrt, "sqrt"}, {Kind::log2, "log2"}});
    });
    archive.field("value", amount.value);
  });
}

}  // namespace detail::files
}  // namespace regress
