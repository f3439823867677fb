#pragma once

#include "regress/numeric/double_double.hpp"

namespace regress::detail::simd {

/// Products of a vector with Z = X - mean, which is not stored. Without SIMD this kernel runs on scalars.
///
/// Memory bandwidth limits it, so it reads a group of runs that are far apart: each is then a sequential
/// stream for the hardware prefetcher. The transposed product goes backwards, to start with what is still
/// cached.
struct CenteredProduct {
  struct Operands {
    const double* x;
    Size stride, length, count;  ///< Storage holds `count` runs of `length` contiguous values.
    bool by_rows;                ///< The runs are the rows of X.
    bool transposed;             ///< out += Z' in, instead of out += Z in.
    const double *mean, *in;
    double* out;
  };

  template <class V>
  REGRESS_KERNEL static void run(Operands args) {
    const Size group_count = (args.count + group_size - 1) / group_size;
    for (Size step = 0; step < group_count; ++step) {
      Group group;
      group.first = args.transposed ? group_count - 1 - step : step;
      group.spacing = group_count;
      REGRESS_UNROLL
      for (int k = 0; k < group_size; ++k) {
        // A group that extends past the matrix repeats its first run, with a factor of 0.
        const bool exists = group.first + k * group_count < args.count;
        const Size index = exists ? group.first + k * group_count : group.first;
        group.runs[k] = args.x + index * args.stride;
        group.indices[k] = index;
        group.means[k] = args.by_rows ? 0 : args.mean[index];
      }
      if (args.by_rows) {
        run_group<V, true>(args, group);
      } else {
        run_group<V, false>(args, group);
      }
    }
  }

 private:
  static constexpr int group_size = 8;

  struct Group {
    Size first, spacing;
    const double* runs[group_size];
    Size indices[group_size];
    double means[group_size];
  };

  template <class V, bool by_rows>
  REGRESS_KERNEL static void run_group(const Operands& args, const Group& group) {
    constexpr int width = width_of<V>;
    const Size split = args.length / width * width;
    const bool combines_runs = by_rows == args.transposed;
    double totals[group_size];
    if (combines_runs) {
      add_combination<V, by_rows>(args, group, split);
      if (split == args.length) return;
    } else {
      compute_dots<V, by_rows>(totals, args, group, split);
    }
    for (Size k = 0, index = group.first; k < group_size && index < args.count; ++k, index += group.spacing) {
      for (Size i = split; i < args.length; ++i) {
        double value = group.runs[k][i] - args.mean[by_rows ? i : index];
        opaque(value);
        (combines_runs ? args.out[i] : totals[k]) += value * args.in[combines_runs ? index : i];
      }
      if (!combines_runs) args.out[index] += totals[k];
    }
  }

  template <bool by_rows, class V>
  REGRESS_KERNEL static void load_centered(V& value, const Group& group, int k, Size i, const V& row_mean) {
    load(value, group.runs[k] + i);
    if constexpr (by_rows) {
      value -= row_mean;
    } else {
      value -= group.means[k];
    }
    opaque(value);
  }

  template <class V, bool by_rows>
  REGRESS_KERNEL static void add_combination(const Operands& args, const Group& group, Size end) {
    double factors[group_size];
    REGRESS_UNROLL
    for (int k = 0; k < group_size; ++k)
      factors[k] = k == 0 || group.indices[k] != group.first ? args.in[group.indices[k]] : 0;
    for (Size i = 0; i < end; i += width_of<V>) {
      V row_mean{}, sum{}, value;
      if constexpr (by_rows) load(row_mean, args.mean + i);
      REGRESS_UNROLL
      for (int k = 0; k < group_size; ++k) {
        load_centered<by_rows>(value, group, k, i, row_mean);
        sum += value * factors[k];
      }
      load(value, args.out + i);
      sum += value;
      store(args.out + i, sum);
    }
  }

  template <class V, bool by_rows>
  REGRESS_KERNEL static void compute_dots(double* totals, const Operands& args, const Group& group,
                                          Size end) {
    V sums[group_size] = {};
    for (Size i = 0; i < end; i += width_of<V>) {
      V row_mean{}, factor, value;
      if constexpr (by_rows) load(row_mean, args.mean + i);
      load(factor, args.in + i);
      REGRESS_UNROLL
      for (int k = 0; k < group_size; ++k) {
        load_centered<by_rows>(value, group, k, i, row_mean);
        sums[k] += value * factor;
      }
    }
#ifdef REGRESS_SIMD
    add_lanes<group_size>(sums);
#endif
    REGRESS_UNROLL
    for (int k = 0; k < group_size; k += width_of<V>) store(totals + k, sums[k / width_of<V>]);
  }
};

}  // namespace regress::detail::simd
