#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "regress/table/detail/decimal_format.hpp"

// Operations on many bytes of a file at a time.
namespace regress::detail::csv {

/// The loads of a fixed size for a field reach at most this far back from its end.
inline constexpr std::size_t lookbehind_size = 33;

/// The eight bytes at `bytes`, with the first in the low byte.
inline std::uint64_t load_word(const char* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return to_little_endian(word);
}

#ifdef __SSE2__
inline __m128i load_vector(const void* bytes) { return _mm_loadu_si128(static_cast<const __m128i*>(bytes)); }

/// A mask of the last `count` bytes of a vector.
inline __m128i make_suffix_mask(std::size_t count) {
  static constexpr std::array<std::uint64_t, 4> window{0, 0, UINT64_MAX, UINT64_MAX};
  return load_vector(reinterpret_cast<const char*>(window.data()) + count);
}
#endif

/// Returns the first `c` or line end from `first` on, or else `last`.
EIGEN_ALWAYS_INLINE const char* find_in_line(const char* first, const char* last, char c) {
#ifdef __SSE2__
  for (; last - first >= 16; first += 16) {
    const __m128i bytes = load_vector(first);
    const auto match = [&](char value) { return _mm_cmpeq_epi8(bytes, _mm_set1_epi8(value)); };
    const int mask = _mm_movemask_epi8(_mm_or_si128(match(c), _mm_or_si128(match('\n'), match('\r'))));
    if (mask != 0) return first + std::countr_zero(static_cast<unsigned>(mask));
  }
#endif
  while (first != last && *first != c && !is_line_end(*first)) ++first;
  return first;
}

/// The number of bytes between the last `c` and `end`, or 32 if it is further back.
EIGEN_ALWAYS_INLINE std::size_t count_bytes_after(const char* end, char c) {
#ifdef __SSE2__
  const auto match = [&](const char* bytes) {
    return static_cast<std::uint32_t>(
        _mm_movemask_epi8(_mm_cmpeq_epi8(load_vector(bytes), _mm_set1_epi8(c))));
  };
  return static_cast<std::size_t>(std::countl_zero(match(end - 16) << 16U | match(end - 32)));
#else
  return 31 - std::string_view(end - 32, 32).rfind(c);
#endif
}

inline constexpr std::uint64_t invalid_digits = UINT64_MAX;

/// The value of the `count` digits before `end`, or `invalid_digits`. The byte before the last
/// `unshifted_count` digits is skipped. Both counts are at most 16.
EIGEN_ALWAYS_INLINE std::uint64_t convert_digits(const char* end, std::size_t count,
                                                 std::size_t unshifted_count) {
#ifdef __SSE2__
  const __m128i is_unshifted = make_suffix_mask(unshifted_count);
  const __m128i bytes = _mm_or_si128(_mm_and_si128(is_unshifted, load_vector(end - 16)),
                                     _mm_andnot_si128(is_unshifted, load_vector(end - 17)));
  const __m128i digits = _mm_and_si128(_mm_xor_si128(bytes, _mm_set1_epi8('0')), make_suffix_mask(count));
  if (_mm_movemask_epi8(_mm_adds_epu8(digits, _mm_set1_epi8(0x7F - 9))) != 0) return invalid_digits;
  const __m128i pairs = _mm_srli_epi16(_mm_mullo_epi16(digits, _mm_set1_epi16(10 << 8 | 1)), 8);
  const __m128i quads = _mm_madd_epi16(pairs, _mm_set1_epi32(1 << 16 | 100));
  const __m128i octets = _mm_madd_epi16(_mm_packs_epi32(quads, quads), _mm_set1_epi32(1 << 16 | 10'000));
  std::uint64_t halves = 0;
  std::memcpy(&halves, &octets, sizeof halves);
  return (halves & UINT32_MAX) * 100'000'000 + (halves >> 32U);
#else
  std::uint64_t value = 0;
  for (; count > 0; --count) {
    const char c = *(end - count - (count > unshifted_count ? 1 : 0));
    if (!is_digit(c)) return invalid_digits;
    value = 10 * value + static_cast<unsigned>(c - '0');
  }
  return value;
#endif
}

struct SpecialCharacters {
  bool needs_quotes;  ///< A reader could take a character for a delimiter, a line end or a quote.
  bool has_quote;
};

/// 16 bytes after `text` must be readable.
EIGEN_ALWAYS_INLINE SpecialCharacters find_special_characters(std::string_view text) {
#ifdef __SSE2__
  unsigned separator_mask = 0;
  unsigned quote_mask = 0;
  for (std::size_t k = 0; k < text.size(); k += 16) {
    const __m128i bytes = load_vector(text.data() + k);
    const auto match = [&](char c) { return _mm_cmpeq_epi8(bytes, _mm_set1_epi8(c)); };
    const unsigned text_mask = (1U << std::min<std::size_t>(text.size() - k, 16)) - 1;
    const __m128i is_line_end = _mm_or_si128(match('\n'), match('\r'));
    const __m128i is_delimiter = _mm_or_si128(_mm_or_si128(match(','), match(';')), match('\t'));
    separator_mask |=
        static_cast<unsigned>(_mm_movemask_epi8(_mm_or_si128(is_line_end, is_delimiter))) & text_mask;
    quote_mask |= static_cast<unsigned>(_mm_movemask_epi8(match('"'))) & text_mask;
  }
  return {(separator_mask | quote_mask) != 0, quote_mask != 0};
#else
  return {text.find_first_of(",;\t\n\r\"") != std::string_view::npos, text.contains('"')};
#endif
}

/// Counts the LF, CRLF and CR sequences in `text`.
inline Index count_line_ends(std::string_view text) {
  const auto ends_line = [](char c, char next) { return (c == '\n') | ((c == '\r') & (next != '\n')); };
  constexpr std::size_t block_size = 240;  // A loop of fixed length over bytes is vectorized at -O2.
  Index count = 0;
  for (; text.size() > block_size; text.remove_prefix(block_size)) {
    const char* const block = text.data();
    unsigned char block_count = 0;
    for (std::size_t k = 0; k < block_size; ++k)
      block_count = static_cast<unsigned char>(block_count + ends_line(block[k], block[k + 1]));
    count += block_count;
  }
  for (std::size_t k = 0; k < text.size(); ++k)
    count += ends_line(text[k], k + 1 < text.size() ? text[k + 1] : '\0');
  return count;
}

}  // namespace regress::detail::csv
