#pragma once

#include <memory>
#include <vector>

#include "regress/core/error.hpp"
#include "regress/data/row_source.hpp"

namespace regress::detail {

class RowSet;
class SparseBackend;
struct CrossMoments;
struct Dataset;
struct MeanVariance;
struct Problem;
struct Solution;
struct Weights;

namespace sparse {
template <class Real>
struct CompressedMatrix;
}

/// The operations on a sparse matrix that take time proportional to its entry count. They are virtual so that
/// only a program that passes a sparse matrix compiles them.
class SparseSource : public RowSource {
 public:
  using RowSource::RowSource;

  const SparseSource* sparse() const final { return this; }

  /// The entries, in either storage order.
  virtual const sparse::CompressedMatrix<double>& get_entries() const = 0;

  /// The first row with a NaN or an infinity, or `rows()`.
  virtual Index find_first_non_finite_row() const = 0;

  /// Writes the moments of `data`, whose X has these entries, or returns false if the dense pass is better.
  virtual bool find_moments(const Dataset& data, bool centered, CrossMoments& out) const = 0;

  /// out += X coefs.
  virtual void add_product(const ConstTile& coefs, Tile out) const = 0;

  /// As `compute_column_mean_variances`.
  virtual std::vector<MeanVariance> compute_mean_variances(ErrorContext context, Weights weights) const = 0;

  /// Both copy the entries.
  virtual std::unique_ptr<const SparseSource> take_rows(const RowSet& rows) const = 0;
  virtual std::unique_ptr<const SparseSource> divide_columns(const Vec& divisors) const = 0;

  /// The design matrix and solver factory for `data`, whose X has these entries. Throws if a value is not
  /// finite. `min_norm` is as for `ScaledData`.
  virtual std::unique_ptr<SparseBackend> make_backend(const Dataset& data, bool centered,
                                                      double min_norm) const = 0;

  // For a smooth `problem` whose X has these entries, and whose `blocks()` allow elimination. Both return
  // false if the problem needs the general solvers.

  virtual bool solve_by_elimination(const Problem& /*problem*/, Solution& /*out*/) const { return false; }

  /// Writes the unweighted residual of each row under the fit without that row.
  virtual bool find_leave_one_out_residuals(const Problem& /*problem*/, Vec& /*out*/) const { return false; }
};

}  // namespace regress::detail
