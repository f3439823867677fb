#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "regress/core/concepts.hpp"
#include "regress/estimator/transform_tiles.hpp"
#include "regress/numeric/columns.hpp"

// The row sources between the steps of a pipeline.
namespace regress::detail {

/// The names of the output of `step`, or none if they cannot be known.
template <class Step>
Names get_step_names(const Step& step, [[maybe_unused]] const Names& names_in) {
  if constexpr (requires { step.get_feature_names_out(names_in); }) {
    if (ReadsRowSources<Step> || !names_in.empty()) return step.get_feature_names_out(names_in);
  } else if constexpr (requires { step.get_feature_names_out(); }) {
    return step.get_feature_names_out();
  }
  return {};
}

/// The names of the `cols` columns that `step` outputs for `X`. There are none unless `X` has names.
template <class Step, class Data>
Names find_output_names(const Step& step, const Data& X, Index cols) {
  const Names& names_in = X.names();
  if (names_in.empty()) return {};
  // A table may hold more columns than the step uses, and the step has stored their names.
  Names names = get_step_names(step, NamedColumns<Data> && ReadsRowSources<Step> ? Names{} : names_in);
  return std::ssize(names) == cols ? names : Names{};
}

/// The output of a row-wise step, computed whenever it is read.
template <class Step, class Real = double>
class TransformedSource : public RowSource {
 public:
  TransformedSource(const Step& step, const RowSource& X)
      : RowSource(X.rows(), static_cast<Index>(step.n_features_out())), step_(step), X_(X) {
    if constexpr (requires { step.make_sparse_output(*X.sparse()); }) {
      if (X.sparse() != nullptr) sparse_ = step.make_sparse_output(*X.sparse());
    }
  }

  const SparseSource* sparse() const override { return sparse_.get(); }

  /// Computes all rows once, for a reader that accesses single columns.
  void materialize(ErrorContext context) {
    materialized_ =
        fill_by_tiles<double>(context, X_, cols(), [this](Range rows, Tile out, Scratch& scratch) {
          step_.transform_rows(X_.tile(rows, scratch), out);
        });
  }

  ConstTile block(Range rows, Range requested_columns, Scratch& scratch) const override {
    if (sparse_) return sparse_->block(rows, requested_columns, scratch);
    if (materialized_) return TileSource(view(*materialized_)).block(rows, requested_columns, scratch);
    Tile out = scratch.take(rows.size, requested_columns.size);
    if (requested_columns.size == cols()) {
      step_.transform_rows(X_.tile(rows, scratch), out);
      return view(out);
    }
    Scratch chunk_scratch;
    for_each_chunk(rows, choose_tile_rows(cols()), chunk_scratch, [&](Range chunk, Scratch&) {
      const ConstTile all_columns = tile(chunk, chunk_scratch);
      for (Index j = 0; j < requested_columns.size; ++j)
        std::copy_n(column(all_columns, requested_columns.first + j), chunk.size,
                    column(out, j) + (chunk.first - rows.first));
    });
    return view(out);
  }

  Rounding rounding([[maybe_unused]] Index col) const override {
    if constexpr (requires { step_.get_output_rounding(X_, col); }) {
      return step_.get_output_rounding(X_, col);
    } else {
      return {};
    }
  }

  Names names() const override { return find_output_names(step_, X_, cols()); }

 private:
  const Step& step_;
  const RowSource& X_;
  std::optional<Matrix<Real>> materialized_;
  std::unique_ptr<const SparseSource> sparse_;
};

/// A matrix that a step returned, with the names of its columns.
template <class GetNames>
class NamedSource : public RowSource {
 public:
  NamedSource(const RowSource& values, GetNames names)
      : RowSource(values.rows(), values.cols()), values_(values), names_(std::move(names)) {}

  ConstTile block(Range rows, Range cols, Scratch& scratch) const override {
    return values_.block(rows, cols, scratch);
  }

  Rounding rounding(Index col) const override { return values_.rounding(col); }
  Names names() const override { return names_(); }

 private:
  const RowSource& values_;
  GetNames names_;
};

}  // namespace regress::detail
