#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

#include "regress/table/detail/date_fields.hpp"
#include "regress/table/detail/text.hpp"

namespace regress::detail {

/// Reads the fields of one cell. It is stricter than `std::chrono::parse` where that would guess: %Y needs
/// four digits, and numbers without a separator need their leading zeros. Including <chrono> would also slow
/// the compilation of every program that has a table.
template <class Real = double>
class DateScanner {
 public:
  explicit DateScanner(std::string_view text) : rest_(text) { skip_spaces(); }

  const DateFields& fields() const { return fields_; }

  bool starts_with_letter() const { return !rest_.empty() && !is_digit(rest_.front()); }

  /// Returns whether there were any. Spreadsheets also write no-break spaces, and narrow ones before AM and
  /// PM.
  bool skip_spaces() {
    const std::size_t size = rest_.size();
    while (remove_prefix(rest_, " ") || remove_prefix(rest_, "\t") || remove_prefix(rest_, "\xC2\xA0") ||
           remove_prefix(rest_, "\xE2\x80\xAF")) {
    }
    return rest_.size() < size;
  }

  /// Whether only spaces are left.
  bool finish() {
    skip_spaces();
    return rest_.empty();
  }

  /// Reads the next part of the text by an expanded `format`. On a mismatch it changes nothing.
  bool scan(std::string_view format) {
    DateScanner attempt = *this;
    for (bool follows_number = false; !format.empty(); format.remove_prefix(1)) {
      const bool is_flag = remove_prefix(format, "%");
      const bool precedes_number = format.size() > 2 && format[1] == '%' && is_numeric_flag(format[2]);
      attempt.needs_full_width_ = follows_number || precedes_number;
      if (!(is_flag ? attempt.read_field(format.front()) : attempt.read_literal(format.front())))
        return false;
      follows_number = is_flag && is_numeric_flag(format.front());
    }
    *this = attempt;
    return true;
  }

 private:
  static bool is_numeric_flag(char flag) { return std::string_view("YymdjHIMS").contains(flag); }

  bool read_literal(char literal) {
    if (!is_space(literal)) return remove_prefix(rest_, {&literal, 1});
    skip_spaces();
    return true;
  }

  bool read_field(char flag) {
    switch (flag) {
      case 'Y':
        return read_number(fields_.year, 4, 1, 9999, true);
      case 'y':
        return read_two_digit_year();
      case 'm':
        return read_number(fields_.month, 2, 1, 12, needs_full_width_);
      case 'd':
        return read_number(fields_.day, 2, 1, 31, needs_full_width_);
      case 'j':
        return read_number(fields_.day_of_year, 3, 1, 366, needs_full_width_);
      case 'b':
        return read_name(
            fields_.month, 1,
            "january february march april may june july august september october november december");
      case 'a':
        return read_name(fields_.weekday, 0, "monday tuesday wednesday thursday friday saturday sunday");
      case 'H':
        return read_number(fields_.hour, 2, 0, 23, needs_full_width_);
      case 'I':
        return read_number(fields_.hour, 2, 1, 12, needs_full_width_);
      case 'M':
        return read_number(fields_.minute, 2, 0, 59, true);
      case 'S':
        return read_seconds();
      case 'p':
        return read_name(fields_.half_day, 0, "am pm");
      case 'z':
        return read_utc_offset();
      case 'Z':
        return remove_prefix(rest_, "UTC") || remove_prefix(rest_, "GMT") || remove_prefix(rest_, "Z");
      default:
        return read_literal(flag);
    }
  }

  bool read_number(int& value, std::size_t width, int min_value, int max_value, bool needs_full_width) {
    std::size_t count = 0;
    for (value = 0; count < std::min(width, rest_.size()) && is_digit(rest_[count]); ++count)
      value = 10 * value + (rest_[count] - '0');
    rest_.remove_prefix(count);
    return count >= (needs_full_width ? width : 1) && value >= min_value && value <= max_value;
  }

  /// Reads one of the space-separated `names`, or at least its first three letters, in any letter case.
  bool read_name(int& value, int first_value, std::string_view names) {
    for (value = first_value; !names.empty(); ++value) {
      const std::string_view name = names.substr(0, names.find(' '));
      std::size_t count = 0;
      while (count < std::min(name.size(), rest_.size()) && to_lower_case(rest_[count]) == name[count])
        ++count;
      if (count >= std::min<std::size_t>(name.size(), 3)) {
        rest_.remove_prefix(count);
        return true;
      }
      names.remove_prefix(std::min(name.size() + 1, names.size()));
    }
    return false;
  }

  bool read_two_digit_year() {
    if (!read_number(fields_.year, 2, 0, 99, true)) return false;
    fields_.year += fields_.year < 69 ? 2000 : 1900;
    return true;
  }

  bool read_seconds() {
    int whole_seconds = 0;
    if (!read_number(whole_seconds, 2, 0, 59, true)) return false;
    fields_.second = whole_seconds;
    if (rest_.size() < 2 || (rest_[0] != '.' && rest_[0] != ',') || !is_digit(rest_[1])) return true;
    rest_.remove_prefix(1);
    for (double unit = 0.1; !rest_.empty() && is_digit(rest_[0]); rest_.remove_prefix(1), unit /= 10)
      fields_.second += unit * (rest_[0] - '0');
    return true;
  }

  bool read_utc_offset() {
    if (remove_prefix(rest_, "Z")) return true;
    const bool is_negative = remove_prefix(rest_, "-");
    int hours = 0;
    int minutes = 0;
    if ((!is_negative && !remove_prefix(rest_, "+")) || !read_number(hours, 2, 0, 23, true)) return false;
    const bool has_minutes = remove_prefix(rest_, ":") || (!rest_.empty() && is_digit(rest_[0]));
    if (has_minutes && !read_number(minutes, 2, 0, 59, true)) return false;
    fields_.utc_offset = (is_negative ? -1 : 1) * (60 * hours + minutes);
    return true;
  }

  std::string_view rest_;
  DateFields fields_;
  bool needs_full_width_ = false;
};

}  // namespace regress::detail
