#pragma once

#include <algorithm>
#include <cstdio>
#include <ostream>
#include <string>

#include "regress/core/progress.hpp"

namespace regress {

/// A `.progress` callback for terminals, which redraws one line: `grid_search [######    ] 60% (30/50)`.
class ProgressBar {
 public:
  /// Writes to the standard error stream.
  ProgressBar() = default;

  /// Writes to `out`, which must outlive the bar and its copies.
  explicit ProgressBar(std::ostream& out) : out_(&out) {}

  template <class Real = double>
  bool operator()(const Progress& progress) {
    const Index total = std::max<Index>(progress.total, 1);
    const Index percent = 100 * std::clamp<Index>(progress.done, 0, total) / total;
    if (percent == last_percent_) return true;
    last_percent_ = percent == 100 ? -1 : percent;
    std::string bar(width, ' ');
    std::fill_n(bar.begin(), percent * width / 100, '#');
    write(detail::concat('\r', progress.task, " [", bar, "] ", percent, "% (", progress.done, '/',
                         progress.total, percent == 100 ? ")\n" : ")"));
    return true;
  }

 private:
  static constexpr Index width = 30;

  void write(const std::string& text) const {
    if (out_ != nullptr) {
      *out_ << text << std::flush;
    } else {
      static_cast<void>(std::fputs(text.c_str(), stderr));  // A write error must not abort the fit.
    }
  }

  std::ostream* out_ = nullptr;
  Index last_percent_ = -1;
};

}  // namespace regress
