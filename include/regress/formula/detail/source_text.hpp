#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "regress/table/detail/text.hpp"

namespace regress::detail::formula {

// A formula may come from an untrusted file, so its time and memory are bounded.
inline constexpr std::size_t max_formula_size = 1'000'000;
inline constexpr Index max_nesting_depth = 50;
inline constexpr Index max_term_count = 10'000;
inline constexpr Index max_interaction_order = 32;
inline constexpr Index max_expansion_steps = 1'000'000;
inline constexpr Index max_column_count = 1'000'000;

/// The text of a formula, which reports errors with their position.
struct SourceText {
  ErrorContext context;
  std::string_view text;

  /// Throws `InvalidArgument`. `offset` is in bytes; the message counts UTF-8 characters from 1.
  template <class... Parts>
  [[noreturn]] void fail(std::size_t offset, const Parts&... parts) const {
    fail_with_excerpt(offset, concat(parts...));
  }

 private:
  Index count_characters(std::size_t first, std::size_t end) const {
    Index count = 0;
    for (const char byte : text.substr(first, end - first)) count += is_utf8_continuation(byte) ? 0 : 1;
    return count;
  }

  [[noreturn]] REGRESS_COLD void fail_with_excerpt(std::size_t offset, const std::string& message) const {
    constexpr std::size_t margin = 50;
    std::size_t first = offset - std::min(offset, margin);
    while (first < offset && is_utf8_continuation(text[first])) ++first;
    const std::string_view ellipsis = first > 0 ? "..." : "";
    const std::string indent(ellipsis.size() + static_cast<std::size_t>(count_characters(first, offset)),
                             ' ');
    detail::fail(context, "at position ", count_characters(0, offset) + 1, " of the formula: ", message,
                 "\n  ", ellipsis, format_for_display(text.substr(first), 2 * margin), "\n  ", indent, '^');
  }
};

}  // namespace regress::detail::formula
