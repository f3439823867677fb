#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace regress::detail::plot {

/// One character of UTF-8 text. A byte that starts none has size 1 and the code 0, which XML forbids.
struct Character {
  char32_t code = 0;
  std::size_t size = 1;
};

inline Character first_character(std::string_view text) {
  const auto byte = [&](std::size_t i) { return char32_t{static_cast<unsigned char>(text[i])}; };
  if (byte(0) < 0x80) return {byte(0), 1};
  const std::size_t size = byte(0) < 0xE0 ? 2 : byte(0) < 0xF0 ? 3 : 4;
  if (byte(0) < 0xC0 || byte(0) > 0xF4 || size > text.size()) return {};
  char32_t code = byte(0) & (0x7FU >> size);
  for (std::size_t i = 1; i < size; ++i) {
    if (byte(i) >> 6 != 2) return {};
    code = code << 6 | (byte(i) & 0x3F);
  }
  const char32_t least = size == 2 ? 0x80 : size == 3 ? 0x800 : 0x10000;
  return code < least ? Character{} : Character{code, size};
}

/// Text as XML content. What XML cannot hold, and would make the whole file unreadable, becomes U+FFFD.
inline std::string escape(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const auto [code, size] = first_character(text);
    const bool allowed = (code >= 0x20 && code < 0xD800) || (code >= 0xE000 && code < 0xFFFE) ||
                         (code >= 0x10000 && code < 0x110000);
    if (code == '&') {
      result += "&amp;";
    } else if (code == '<') {
      result += "&lt;";
    } else if (code == '>') {
      result += "&gt;";
    } else if (code == '"') {
      result += "&quot;";
    } else if (code == '\t' || code == '\n' || code == '\r') {
      result += ' ';
    } else {
      result += allowed ? text.substr(0, size) : "\xEF\xBF\xBD";
    }
    text.remove_prefix(size);
  }
  return result;
}

/// The viewer picks the font, so these are upper bounds, in ems, for the widest common one, DejaVu Sans.
inline double character_width(char32_t code) {
  const auto among = [&](std::u32string_view set) { return set.contains(code); };
  if (among(U" .,:;'|/ijlIJ")) return 0.34;
  if (among(U"!()[]-frt\u00B2\u00B3\u00B9") || (code >= 0x2070 && code < 0x2080)) return 0.42;
  if (among(U"#&+<=>^~w\u00D7\u2212")) return 0.84;
  if (among(U"%@MWm")) return 1;
  if (code >= 'A' && code <= 'Z') return 0.79;
  if (code >= ' ' && code < 0x7F) return 0.64;
  return code < 0x10000 ? 1.05 : 1.3;
}

inline double text_width(std::string_view text, double font_size) {
  double ems = 0;
  for (; !text.empty(); text.remove_prefix(first_character(text).size)) {
    ems += character_width(first_character(text).code);
  }
  return ems * font_size;
}

/// The number of bytes in the longest run of whole characters at the start of `text` that fits in `width`.
inline std::size_t fitting_size(std::string_view text, double font_size, double width) {
  std::size_t size = 0;
  while (size < text.size()) {
    const Character next = first_character(text.substr(size));
    width -= character_width(next.code) * font_size;
    if (width < 0) break;
    size += next.size;
  }
  return size;
}

inline constexpr std::string_view ellipsis = "\xE2\x80\xA6";

/// Shortens text in the middle, since long names often differ only at their ends.
inline std::string elide(std::string_view text, double font_size, double width) {
  const double excess = text_width(text, font_size) - width;
  if (excess <= 0) return std::string(text);
  return std::string(text.substr(0, fitting_size(text, font_size, width / 2)))
      .append(ellipsis)
      .append(text.substr(fitting_size(text, font_size, excess + width / 2 + 2 * font_size)));
}

/// Breaks text into lines no wider than `width`: at newlines, at spaces, and within a word if it must.
inline std::vector<std::string_view> wrap(std::string_view text, double font_size, double width) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::size_t fitting = std::max(fitting_size(text, font_size, width), first_character(text).size);
    const std::string_view head = text.substr(0, fitting + 1);
    std::size_t gap = head.find('\n');
    if (gap == std::string_view::npos && fitting < text.size()) gap = head.rfind(' ');
    const bool at_gap = gap != std::string_view::npos;
    lines.push_back(text.substr(0, at_gap ? gap : fitting));
    text.remove_prefix(at_gap ? gap + 1 : fitting);
  }
  return lines;
}

}  // namespace regress::detail::plot
