#include "regress/core/parallel.hpp"

#include <stdexcept>
#include <string>

#include "support/catch.hpp"
#include "support/threads.hpp"

using namespace regress;

TEST_CASE("parallel_for rethrows the exception of the lowest failing index") {
  const auto body = [](Index i) {
    if (i >= 37) throw std::range_error(std::to_string(i));
  };
  const auto run = [&] { detail::parallel_for(1000, true, body); };
  CHECK(test::run_with_threads(5, [&] { return test::get_error_message<std::range_error>(run); }) == "37");
}

TEST_CASE("parallel_reduce merges in order") {
  const auto make_letter = [](Index i, detail::Scratch&) {
    return std::string(1, static_cast<char>('a' + i));
  };
  const auto append = [](std::string& total, const std::string& partial) { total += partial; };
  CHECK(test::run_with_threads(5, [&] { return detail::parallel_reduce(26, true, make_letter, append); }) ==
        "abcdefghijklmnopqrstuvwxyz");
}
