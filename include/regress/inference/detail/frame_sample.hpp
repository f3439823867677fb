#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "regress/data/subset.hpp"
#include "regress/inference/detail/fixed_effects/connectivity.hpp"
#include "regress/inference/detail/fixed_effects/singletons.hpp"
#include "regress/inference/detail/projection.hpp"
#include "regress/inference/detail/sample.hpp"

namespace regress::detail {

/// The `Sample` of a formula fit: the rows of a `ModelFrame`, except singletons of the fixed effects. It must
/// not outlive the frame.
template <class Real = double>
class FrameSample {
 public:
  /// `weights` and `options.clusters` cover all rows of the table. `counts` is the y of a Poisson model with
  /// fixed effects, and otherwise null.
  FrameSample(ErrorContext context, const ModelFrame& frame, Weights weights, const OlsOptions& options,
              const double* counts = nullptr)
      : frame_(frame),
        frame_weights_(gather_values(weights.data, frame.rows)),
        frame_data_{context, *frame.X, *frame.y, weights ? frame_weights_.data() : nullptr},
        is_poisson_(counts != nullptr) {
    if (frame.rows.size() == 0) fail(context, "every row of the table has a missing value in a used column");
    if (weights && find_max_magnitude(frame_weights_.data(), frame_weights_.size()) == 0)
      fail(context, "sample_weight is 0 in every row that has no missing value");
    const RowSet kept = remove_singletons(options.weights == regress::Weights::frequency, counts);
    if (kept.size() == frame.rows.size()) {
      table_rows_ = frame.rows;
    } else {
      subset_.emplace(frame_data_, kept);
      const Indices indices = frame.rows.indices();
      kept.for_each([&](Index, Index row) { table_rows_.append({IndexSpan(indices)[row], 1}); });
    }
    sample_.emplace(subset_ ? **subset_ : frame_data_);
    offset_ = gather_values(frame.offset.size() > 0 ? frame.offset.data() : nullptr, kept);
    sample_->offset = {offset_.data(), static_cast<std::size_t>(offset_.size())};
    sample_->clusters =
        select_clusters(context, options.cov_type, options.clusters, table_rows_, frame.table_row_count);
    for (const Factor& factor : frame.absorbed) sample_->absorbed.push_back(select_rows(factor, kept));
  }

  const Sample& operator*() const { return *sample_; }
  const Sample* operator->() const { return &*sample_; }

  /// Adds to `fit` the terms, the summary of the rows, and the effects of the levels that were removed.
  void complete_fit(OlsFit& fit, std::shared_ptr<const ModelTerms> terms) const {
    fit.terms = std::move(terms);
    std::uint64_t rows_hash = 0;
    // Rows of weight 0 count, as in a fit without fixed effects.
    const RowSet& rows = singletons_.empty() ? frame_.rows : table_rows_;
    rows.for_each_run({0, rows.size()}, [&](Index position, Range run) {
      rows_hash += hash_entry(static_cast<std::uint64_t>(run.first), position);
    });
    fit.sample = {frame_.table_row_count - frame_.rows.size(), std::ssize(singletons_),
                  frame_.table_row_count, finish_hash(rows_hash),
                  hash_values(singletons_.empty() ? frame_data_ : sample_->data)};
    if (!fit.has_fixed_effects()) return;
    set_singleton_effects(fit);
    set_components(fit.absorbed.factors);
  }

 private:
  /// The entries `rows` of `values`; empty if that is null.
  static Vector<Real> gather_values(const double* values, const RowSet& rows) {
    if (values == nullptr) return {};
    Vector<Real> gathered = make_uninitialized<Vector<Real>>(rows.size());
    rows.for_each([&](Index position, Index row) { gathered[position] = values[row]; });
    return gathered;
  }

  /// Returns the rows of the frame that remain. With fixed effects, those of weight 0 do not.
  RowSet remove_singletons(bool are_frequencies, const double* counts) {
    const Index row_count = frame_.rows.size();
    const Weights weights = frame_data_.weights;
    if (frame_.absorbed.empty()) return RowSet(Range{0, row_count});
    check_factor_row_count(frame_data_.context, row_count);
    singletons_ =
        fixed_effects::SingletonFinder<Real>(frame_.absorbed, row_count, weights, are_frequencies, counts)
            .find_all();
    if (singletons_.empty() && !weights) return RowSet(Range{0, row_count});
    SignedVector<char> is_singleton(row_count);
    for (const fixed_effects::Singleton& singleton : singletons_) is_singleton[singleton.row] = 1;
    RowSet kept;
    for (Index row = 0; row < row_count; ++row) {
      if (is_singleton[row] == 0 && weights[row] > 0) kept.append({row, 1});
    }
    if (kept.size() == 0) {
      fail(frame_data_.context, "the fixed effects fit all ", singletons_.size(),
           " rows exactly, because each is a singleton",
           is_poisson_ ? " or in a level whose y is all 0" : "");
    }
    return kept;
  }

  /// Solves for the effect that fits each singleton, in the reverse order of their removal.
  void set_singleton_effects(OlsFit& fit) const {
    if (singletons_.empty()) return;
    RowSet rows;
    for (const fixed_effects::Singleton& singleton : singletons_) rows.append({singleton.row, 1});
    const Vector<Real> predictions =
        compute_predictions(fit, frame_data_.context, RowSubset(*frame_.X, rows));
    const auto y = materialize<Vector<Real>>(frame_data_.context, "y", RowSubset(*frame_.y, rows));
    const SignedSpan factors(frame_.absorbed);
    const SignedSpan fitted(fit.absorbed.factors);
    for (Index i = rows.size() - 1; i >= 0; --i) {
      const auto [row, factor_index] = SignedSpan(singletons_)[i];
      double effect = (is_poisson_ ? std::log(y[i]) : y[i]) - predictions[i];
      if (frame_.offset.size() > 0) effect -= frame_.offset[row];
      for (Index k = 0; k < factors.size() && !(is_poisson_ && y[i] == 0); ++k)
        effect -= k == factor_index ? 0 : fitted[k].effects[factors[k].codes[row]];
      fitted[factor_index].effects[factors[factor_index].codes[row]] = effect;
    }
  }

  void set_components(std::vector<AbsorbedFactor>& fitted) const {
    const Index row_count = frame_.rows.size();
    fixed_effects::LevelGraph<Real> graph(frame_.absorbed, row_count, frame_data_.weights);
    for (std::size_t k = 0; k < fitted.size(); ++k) {
      const Factor& factor = frame_.absorbed[k];
      const Codes is_used = find_used_levels(factor, row_count, frame_data_.weights.data);
      for (Index code = 0; code < factor.level_count; ++code) {
        fitted[k].components.push_back(graph.find_component(k, code));
        if (is_used[code] == 0) fitted[k].effects[code] = undefined;
      }
    }
  }

  const ModelFrame& frame_;
  Vector<Real> frame_weights_;
  Dataset frame_data_;
  bool is_poisson_;
  std::vector<fixed_effects::Singleton> singletons_;
  RowSet table_rows_;
  std::optional<Subset> subset_;
  Vector<Real> offset_;
  std::optional<Sample> sample_;
};

}  // namespace regress::detail
