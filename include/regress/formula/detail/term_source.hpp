#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "regress/formula/detail/frame.hpp"
#include "regress/formula/detail/term_writer.hpp"
#include "regress/solvers/categorical/source.hpp"

namespace regress::detail::formula {

/// The columns of some terms, computed whenever they are read. Reading a missing or infinite value throws.
template <class Real = double>
class TermSource final : public RowSource {
 public:
  /// The columns of `terms` are consecutive from 0.
  TermSource(std::shared_ptr<const Frame<Real>> frame, std::vector<Term> terms, NamesProvider get_names)
      : RowSource(frame->rows.size(), terms.empty() ? 0 : terms.back().columns.end()),
        frame_(std::move(frame)),
        terms_(std::move(terms)),
        work_size_(get_work_size(frame_->model)),
        get_names_(std::move(get_names)) {
    for (const Column* const input : frame_->inputs) {
      if (input != nullptr && input->has_numbers()) input_columns_.push_back(input->numbers.data());
    }
  }

  ConstTile block(Range rows, Range cols, Scratch& scratch) const override {
    if (cols.size == 0) return view(scratch.take(rows.size, 0));
    const std::span<const Term> terms(&find_term(cols.first), &find_term(cols.end() - 1) + 1);
    const Index first_column = terms.front().columns.first;
    const Tile out = scratch.take(rows.size, terms.back().columns.end() - first_column);
    const Tile work = scratch.take(std::min(rows.size, RowBlock::max_size), work_size_);
    for (const Term& term : terms) {
      for (Index k = 0; k < rows.chunk_count(RowBlock::max_size); ++k) {
        const Range chunk = rows.chunk(k, RowBlock::max_size);
        write_term(frame_->model, term, FrameRows<Real>(*frame_, chunk),
                   writable(Tile(out), {chunk.first - rows.first, chunk.size},
                            {term.columns.first - first_column, term.columns.size}),
                   writable(Tile(work), {0, chunk.size}, {0, work_size_}));
      }
    }
    return view_cols(out, {cols.first - first_column, cols.size});
  }

  PrefetchRegion get_prefetch_region(Range rows) const override {
    return {.count = std::ssize(input_columns_),
            .columns = input_columns_.data(),
            .first_row = frame_->get_table_row(rows.first)};
  }

  Rounding rounding(Index col) const override {
    const std::vector<TermPart>& parts = find_term(col).parts;
    return parts.size() == 1 ? frame_->model.variables[parts.front().variable].get_rounding() : Rounding{};
  }

  Names names() const override { return get_names_ ? get_names_() : Names{}; }

 private:
  const Term& find_term(Index col) const {
    return *std::partition_point(terms_.begin(), terms_.end(),
                                 [col](const Term& term) { return term.columns.end() <= col; });
  }

  std::shared_ptr<const Frame<Real>> frame_;
  std::vector<Term> terms_;
  Index work_size_;
  NamesProvider get_names_;
  std::vector<const double*> input_columns_;
};

/// With fewer one-hot columns, dense tiles are faster than codes.
inline constexpr Index min_coded_column_count = 48;

/// The design matrix of `frame`, without an intercept.
template <class Real = double>
std::shared_ptr<const RowSource> make_design_source(const std::shared_ptr<const Frame<Real>>& frame) {
  const Model<Real>& model = frame->model;
  const NamesProvider get_names = [&model] { return model.get_column_names(model.columns); };
  Index one_hot_count = 0;
  for (const Term& term : model.terms) one_hot_count += has_only_factors(model, term) ? term.columns.size : 0;
  if (one_hot_count < min_coded_column_count)
    return std::make_shared<TermSource<Real>>(frame, model.terms, get_names);

  ColumnBlocks blocks{frame->rows.size()};
  std::vector<Term> dense_terms;
  for (const Term& term : model.terms) {
    if (has_only_factors(model, term)) {
      const Factor& factor = blocks.factors.emplace_back(
          Factor::allocate(blocks.row_count, term.columns.size, term.columns.first));
      for_each_block(blocks.row_count, [&](Range rows, Scratch&) {
        write_level_columns(model, term, FrameRows<Real>(*frame, rows), factor.codes.get() + rows.first);
      });
    } else {
      dense_terms.push_back({term.parts, {blocks.count_dense_columns(), term.columns.size}});
      for (Index j = term.columns.first; j < term.columns.end(); ++j) blocks.dense_columns.push_back(j);
    }
  }
  if (!dense_terms.empty())
    blocks.dense = std::make_shared<TermSource<Real>>(frame, std::move(dense_terms), NamesProvider{});
  return make_categorical_source<Real>(std::move(blocks), get_names);
}

#ifdef REGRESS_COMPILED
extern template std::shared_ptr<const RowSource> make_design_source(const std::shared_ptr<const Frame<>>&);
#endif

}  // namespace regress::detail::formula
