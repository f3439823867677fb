#pragma once

#include <algorithm>
#include <chrono>
#include <fstream>
#include <limits>
#include <string>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace bench {

inline constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

/// Makes the compiler compute `value`, and forget what it knows of memory.
template <class Value>
void keep(const Value& value) {
  asm volatile("" : : "r"(&value) : "memory");
}

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// How far resident memory has risen, at its peak, since construction. Only Linux tells.
class PeakMemory {
 public:
  PeakMemory() {
#ifdef __GLIBC__
    malloc_trim(0);  // Freed pages that stay resident would hide new allocations.
#endif
    std::ofstream reset_peak("/proc/self/clear_refs");
    if (reset_peak << 5 << std::flush) start_ = status("VmRSS:");
  }

  double bytes() const { return status("VmHWM:") - start_; }

 private:
  static double status(const std::string& field) {
    std::ifstream file("/proc/self/status");
    for (std::string line; std::getline(file, line);) {
      if (line.starts_with(field)) return 1024 * std::stod(line.substr(field.size()));
    }
    return unknown;
  }

  double start_ = unknown;
};

/// The least time of a call, given that a first one took `first` seconds. Calls go on for `budget` seconds,
/// or four times that if there have not been three. Quick ones are timed in batches.
template <class Work>
double best_time(const Work& work, double first, double budget) {
  double best = first;
  double spent = first;
  long batch = 1;
  for (int runs = 1; spent < (runs >= 3 ? budget : 4 * budget); ++runs) {
    const Stopwatch watch;
    for (long call = 0; call < batch; ++call) keep(work());
    const double seconds = watch.seconds();
    spent += seconds;
    if (seconds < 1e-4) {
      batch *= 2;
    } else {
      best = std::min(best, seconds / static_cast<double>(batch));
    }
  }
  return best;
}

}  // namespace bench
