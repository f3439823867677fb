#pragma once

#include <array>
#include <optional>

namespace regress::detail {

/// The fields of a date and a time in the proleptic Gregorian calendar, as a cell spells them.
struct DateFields {
  static constexpr int absent = -1;

  int year = 1970;
  int month = 1;
  int day = 1;
  int day_of_year = absent;
  int weekday = absent;  ///< 0 is Monday.
  int hour = 0;
  int half_day = absent;  ///< 0 for AM and 1 for PM.
  int minute = 0;
  double second = 0;
  int utc_offset = 0;  ///< In minutes.

  /// The days since 1970-01-01 00:00 UTC, or nothing if the fields contradict the calendar.
  std::optional<double> count_days() const {
    constexpr std::array<int, 13> month_starts{0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    const bool is_leap_year = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    const auto get_start = [&](int index) {
      return month_starts.data()[index] + (is_leap_year && index > 1 ? 1 : 0);
    };
    const int ordinal = day_of_year != absent ? day_of_year : get_start(month - 1) + day;
    if (ordinal > get_start(day_of_year != absent ? 12 : month)) return std::nullopt;
    constexpr int days_before_epoch = 719'162;
    const int years = year - 1;
    const int days =
        365 * years + years / 4 - years / 100 + years / 400 + ordinal - 1;  // Since Monday 0001-01-01.
    if (weekday != absent && weekday != days % 7) return std::nullopt;
    const int hours = half_day == absent ? hour : hour % 12 + 12 * half_day;
    const double minutes = 1440.0 * (days - days_before_epoch) + 60 * hours + minute - utc_offset;
    return (60 * minutes + second) / 86'400;
  }
};

}  // namespace regress::detail
