#include <chrono>
#include <cmath>
#include <string_view>

#include "support/catch.hpp"
#include "support/random_data.hpp"
#include "support/tables.hpp"

namespace parse_dates_test {

using namespace test;
using regress::InvalidArgument;
using regress::Table;

double parse_date(std::string_view text, std::string_view format = {}) {
  return Table{{"date", {text}}}.parse_dates("date", format)[0];
}

constexpr double march_5_2024 = 19'787;

TEST_CASE("parse_dates agrees with the calendar of std::chrono") {
  using namespace std::chrono;
  for (int count = -719'162; count < 2'900'000; count += count > 10'900 && count < 11'400 ? 1 : 9973) {
    const year_month_day date{sys_days(days(count))};
    const std::string year_digits = regress::detail::concat(10'000 + int{date.year()}).substr(1);
    CHECK(parse_date(regress::detail::concat(year_digits, '-', unsigned{date.month()}, '-',
                                             unsigned{date.day()})) == count);
  }
}

TEST_CASE("parse_dates needs no format where day and month are determined") {
  for (const std::string_view text :
       {"2024-03-05", " 2024-3-5 ", "2024/03/05", "2024.03.05", "20240305", "5 March 2024", "05-MAR-2024",
        "Mar 5, 2024", "Tuesday, March 5, 2024", "2024-03-05 00:00:00"}) {
    CAPTURE(text);
    CHECK(parse_date(text) == march_5_2024);
  }
  for (const std::string_view text :
       {"2024-03-05T18:00", "2024-03-05 18:00:00.000Z", "2024-03-05T23:30:00+05:30",
        "2024-03-05 10:00:00 -0800", "20240305T180000Z", "Tue, 05 Mar 2024 18:00:00 GMT",
        "2024-03-05 6:00\xE2\x80\xAFPM"}) {
    CAPTURE(text);
    CHECK(parse_date(text) == march_5_2024 + 0.75);
  }
  CHECK(parse_date("2024-03") == march_5_2024 - 4);
  CHECK_THAT(parse_date("1970-01-01T00:00:01.25"), WithinRel(1.25 / 86'400, 1e-15));
}

TEST_CASE("parse_dates follows a format") {
  CHECK(parse_date("05/03/2024", "%d/%m/%Y") == march_5_2024);
  CHECK(parse_date("3/5/24", "%D") == march_5_2024);
  CHECK(parse_date("5.3.2024 12:00", "%e.%m.%Y %R") == march_5_2024 + 0.5);
  CHECK(parse_date("3/5/2024 12:00:00 am", "%m/%d/%Y %r") == march_5_2024);
  CHECK(parse_date("2024-065", "%Y-%j") == march_5_2024);
  CHECK(parse_date("31-Dec-69", "%d-%b-%y") == -1);
  CHECK(parse_date("1971", "%Y") == 365);
}

TEST_CASE("parse_dates reads numeric columns, and keeps missing values") {
  const Table table = parse("a,b\n20240305,05032024\nNA,06032024\n");
  CHECK(table.parse_dates("a")[0] == march_5_2024);
  CHECK(std::isnan(table.parse_dates("a")[1]));
  CHECK(table.parse_dates("b", "%d%m%Y") == make_vector({march_5_2024, march_5_2024 + 1}));
  CHECK(Table{{"month", {197'010}}}.parse_dates("month", "%Y%m")[0] == 273);
}

TEST_CASE("parse_dates names a cell that does not match, and never guesses") {
  CHECK_ERROR(parse("day,x\n2024-01-01,1\n13/02/2024,2\n").parse_dates("day"), InvalidArgument,
              R"(column "day" has "13/02/2024" in row 1, which is not an ISO 8601 date; pass a format)");
  for (const std::string_view text :
       {"24-03-05", "2024111", "45356", "2024-13-01", "2024-03-05x", "2024-03-05 25:00",
        "2024-03-05 10:00 EST", "Mar 5", "2024-03-051:00"}) {
    CAPTURE(text);
    CHECK_ERROR(parse_date(text), InvalidArgument, "not an ISO 8601 date");
  }
  CHECK_ERROR(parse_date("13/02/2024", "%m/%d/%Y"), InvalidArgument,
              R"(does not match the format "%m/%d/%Y")");
  CHECK_ERROR(parse_date("1/2/24", "%d/%m/%Y"), InvalidArgument, "does not match");
  CHECK_ERROR(parse_date("1/2/2024", "%d/%m/%y"), InvalidArgument, "does not match");
  CHECK_ERROR(parse_date("1122024", "%d%m%Y"), InvalidArgument, "does not match");
  CHECK_ERROR(parse("day\n45356\n").parse_dates("day"), InvalidArgument, "subtract 25569");
  CHECK_ERROR(parse_date("1900-02-29"), InvalidArgument, "no such day");
  CHECK_ERROR(parse_date("Mon, 5 Mar 2024"), InvalidArgument, "no such day");
}

TEST_CASE("parse_dates rejects a format that does not determine a date") {
  CHECK_ERROR(parse_date("1", "dd/mm/yyyy"), InvalidArgument, "must have one year");
  CHECK_ERROR(parse_date("1", "%Y-%M-%d"), InvalidArgument, "%M is the minute");
  CHECK_ERROR(parse_date("1", "%F %H:%m"), InvalidArgument, "one month");
  CHECK_ERROR(parse_date("1", "%F %I:%M"), InvalidArgument, "both %I and %p");
  CHECK_ERROR(parse_date("1", "%F %T.%f"), InvalidArgument, "unknown flag %f");
  CHECK_ERROR(parse_date("1", "%F%"), InvalidArgument, "unknown flag %");
}

}  // namespace parse_dates_test
