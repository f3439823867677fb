#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <string>
#include <string_view>

#include "regress/core/error.hpp"
#include "regress/core/types.hpp"

// Text is bytes: nothing here depends on a locale or an encoding.
namespace regress::detail {

inline bool is_space(char c) { return c == ' ' || c == '\t'; }

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_line_end(char c) { return c == '\n' || c == '\r'; }

/// Removes `prefix` from `text`. Returns whether it was there.
inline bool remove_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

inline bool remove_suffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

inline std::string_view trim_spaces(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

inline char to_lower_case(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

inline bool equals_ignoring_case(std::string_view text, std::string_view lower_case_text) {
  return text.size() == lower_case_text.size() &&
         std::equal(text.begin(), text.end(), lower_case_text.begin(),
                    [](char a, char b) { return to_lower_case(a) == b; });
}

/// Without outer spaces, and with ASCII letters in lower case.
inline std::string fold_case(std::string_view text) {
  std::string result(trim_spaces(text));
  std::transform(result.begin(), result.end(), result.begin(), to_lower_case);
  return result;
}

inline bool is_utf8_continuation(char c) { return (static_cast<unsigned char>(c) & 0xC0U) == 0x80U; }

/// Text for display: on one line, without control characters, and truncated after about `limit` bytes.
inline std::string format_for_display(std::string_view text, std::size_t limit = 60) {
  std::size_t size = std::min(text.size(), limit);
  while (size > 0 && size < text.size() && is_utf8_continuation(text[size])) --size;
  std::string result(text.substr(0, size));
  std::replace_if(result.begin(), result.end(), [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  return size < text.size() ? result + "..." : result;
}

inline std::string format_quoted(std::string_view text) { return concat('"', format_for_display(text), '"'); }

/// A number in its shortest exact form, but without an exponent for an integer below 1e15. It allocates
/// nothing.
class Spelling {
 public:
  explicit Spelling(double value) {
    char* const first = digits_.data();
    char* const last = first + digits_.size();
    const bool is_whole = std::abs(value) < 1e15 && value == std::floor(value);
    const auto written = is_whole ? std::to_chars(first, last, value, std::chars_format::fixed)
                                  : std::to_chars(first, last, value);
    size_ = static_cast<std::size_t>(written.ptr - first);
  }

  std::string_view view() const { return {digits_.data(), size_}; }

 private:
  std::array<char, 32> digits_{};
  std::size_t size_;
};

/// The first few of `names`, for a message.
inline std::string format_name_list(const Names& names) {
  constexpr std::size_t limit = 12;
  std::string text = names.empty() ? "none" : "";
  for (std::size_t k = 0; k < std::min(names.size(), limit); ++k) {
    text += concat(k == 0 ? "" : ", ", format_quoted(names[k]));
  }
  return names.size() > limit ? concat(text, " and ", names.size() - limit, " more") : text;
}

}  // namespace regress::detail
