#pragma once

#include <ostream>
#include <string>

#include "regress/inference/detail/number_text.hpp"

namespace regress {

/// The result of a joint test. If `df_denom` is finite, `statistic` has an F distribution. If it is infinite,
/// `statistic` has a chi-squared distribution with `df_num` degrees of freedom.
struct HypothesisTest {
  double statistic = 0;
  double pvalue = 0;
  double df_num = 0;
  double df_denom = 0;
};

namespace detail {

inline std::string format_test(const HypothesisTest& test) {
  const bool is_f_test = is_finite(test.df_denom);
  return concat(is_f_test ? "F" : "Chi-squared", " statistic: ", format_significant(test.statistic, 4),
                " on ", format_significant(test.df_num, 15),
                is_f_test ? " and " + format_significant(test.df_denom, 15) : "",
                " degrees of freedom, p value: ", format_p_value(test.pvalue));
}

}  // namespace detail

inline std::ostream& operator<<(std::ostream& out, const HypothesisTest& test) {
  return out << detail::format_test(test);
}

}  // namespace regress
