#pragma once

#include <string_view>
#include <utility>

#include "regress/core/finite.hpp"
#include "regress/core/parallel.hpp"
#include "regress/core/signed_index.hpp"
#include "regress/data/braced.hpp"
#include "regress/data/input_forms.hpp"
#include "regress/data/sparse_source.hpp"

namespace regress::detail {

/// The features that an estimator was fitted on. `names` is empty if they had no names.
struct Features {
  Index count = 0;
  Names names = {};
};

REGRESS_NOINLINE inline Features get_features(const RowSource& X) { return {X.cols(), X.names()}; }

/// "3 x 2", for error messages.
REGRESS_NOINLINE inline std::string format_shape(const RowSource& source) {
  return concat(source.rows(), " x ", source.cols());
}

/// Adapts a user's matrix or vector, in any accepted form, to a `RowSource`. It must not outlive the data.
class Input {
 public:
  /// A vector is one column. Throws if the data is empty.
  template <class Data>
  Input(ErrorContext context, std::string_view name, const Data& data) {
    make_adapter(context, name, data, {});
    if (source_->rows() == 0 || source_->cols() == 0) fail_empty(context, name);
  }

  /// X for a fitted estimator: named columns are matched by name, and others by position.
  template <class Data>
  Input(ErrorContext context, const Data& X, const Features& fitted) {
    make_adapter(context, "X", X, fitted);
    if (source_->cols() != fitted.count || source_->rows() == 0) fail_mismatch(context, fitted.count);
  }

  const RowSource& operator*() const { return *source_; }
  const RowSource* operator->() const { return source_; }

 private:
  template <class Data>
  void make_adapter(ErrorContext context, std::string_view name, const Data& data, const Features& fitted) {
    static_assert(DenseData<Data> || EigenSparse<Data>,
                  "regress: data must be an Eigen matrix or vector, a contiguous range of numbers, a "
                  "std::vector of rows, or a Table");
    if constexpr (std::derived_from<Data, RowSource>) {
      source_ = &data;
    } else if constexpr (EigenDense<Data>) {
      if constexpr (Data::RowsAtCompileTime == 1 && Data::ColsAtCompileTime != 1) {
        // A row vector is one sample if the estimator has several features, and otherwise one column.
        set_owned_source(fitted.count > 1 ? make_eigen_source(data) : make_column_source(data));
      } else {
        set_owned_source(make_eigen_source(data));
      }
    } else if constexpr (EigenSparse<Data>) {
      static_assert(
          requires { make_sparse_source(context, name, data); },
          "regress: sparse data is for the linear models and StandardScaler");
      if constexpr (Data::RowsAtCompileTime == 1 && Data::ColsAtCompileTime != 1) {
        set_owned_source(
            fitted.count > 1
                ? make_sparse_source(context, name, data)
                : make_column_source(evaluate_expression<Eigen::RowVectorX<typename Data::Scalar>>(data)));
      } else {
        set_owned_source(make_sparse_source(context, name, data));
      }
    } else if constexpr (EigenStructured<Data>) {
      set_owned_source(make_evaluated_source(data.toDenseMatrix()));
    } else if constexpr (NumberRange<Data>) {
      set_owned_source(
          make_memory_source<Order::by_columns>(std::data(data), std::ssize(data), 1, std::ssize(data)));
    } else if constexpr (RangeOfRows<Data>) {
      set_owned_source(make_nested_range_source(context, name, data));
    } else if constexpr (NamedColumns<Data>) {
      set_owned_source(
          make_named_source(context, name, data, fitted.names.empty() ? data.names() : fitted.names));
    }
  }

  [[noreturn]] REGRESS_COLD void fail_empty(ErrorContext context, std::string_view name) const {
    fail(context, name, " is empty (", format_shape(*source_), "); it needs at least one row and one column");
  }

  [[noreturn]] REGRESS_COLD void fail_mismatch(ErrorContext context, Index cols) const {
    if (source_->cols() == cols)
      fail(context, "X is empty (", format_shape(*source_), "); it needs at least one row");
    fail(context, "X is ", format_shape(*source_), " but the estimator was fitted on ", cols,
         cols == 1 ? " column" : " columns", "; rows are samples, and a vector is one column");
  }

  REGRESS_NOINLINE void set_owned_source(OwnedSource source) {
    owned_ = std::move(source);
    source_ = owned_.get();
  }

  OwnedSource owned_;
  const RowSource* source_ = nullptr;
};

/// Throws for the non-finite `value` at (`row`, `col`) of the argument `name`.
template <class Real = double>
[[noreturn]] REGRESS_COLD void fail_non_finite(ErrorContext context, std::string_view name,
                                               const RowSource& source, Index row, Index col,
                                               const double& value) {
  const bool is_vector = source.cols() == 1 && name != "X" && name != "Y";
  const Names names = source.names();
  fail(context, name, "(", row, is_vector ? "" : concat(", ", col), ") is ", non_finite_name(value),
       names.empty() ? "" : concat(" in column \"", SignedSpan(names)[col], "\""),
       is_nan(value) ? "; impute or drop missing values first" : "; every value must be finite");
}

/// The row and column of the first NaN or infinity in row-major order. The row is `tile.rows()` if there is
/// none.
template <class Real = double>
std::pair<Index, Index> find_first_non_finite(const ConstTile& tile) {
  std::pair<Index, Index> first{tile.rows(), 0};
  for (Index j = 0; j < tile.cols(); ++j) {
    const Index i = find_non_finite(column(tile, j), first.first);
    if (i < first.first) first = {i, j};
  }
  return first;
}

/// Throws if `tile`, which contains the rows of `source` starting at `first_row`, has a NaN or an infinity.
template <class Real = double>
REGRESS_NOINLINE void require_finite(ErrorContext context, std::string_view name, const RowSource& source,
                                     Index first_row, const ConstTile& tile) {
  const auto [row, col] = find_first_non_finite(tile);
  if (row < tile.rows()) fail_non_finite(context, name, source, first_row + row, col, tile.coeff(row, col));
}

/// Calls `visit(rows, tile)` on each tile of `source`, in order and on this thread.
template <class Visit>
void for_each_tile(const RowSource& source, const Visit& visit) {
  Scratch scratch;
  for_each_chunk({0, source.rows()}, choose_tile_rows(source.cols()), scratch,
                 [&](Range rows, Scratch&) { visit(rows, source.tile(rows, scratch)); });
}

/// Throws at the first NaN or infinity. Passes call it only after computing a non-finite result.
template <class Real = double>
REGRESS_NOINLINE void require_finite(ErrorContext context, std::string_view name, const RowSource& source) {
  if (const SparseSource* const sparse = source.sparse()) {
    const Index row = sparse->find_first_non_finite_row();
    Scratch scratch;
    if (row < source.rows()) require_finite(context, name, source, row, source.tile({row, 1}, scratch));
    return;
  }
  for_each_tile(source, [&](Range rows, const ConstTile& tile) {
    require_finite(context, name, source, rows.first, tile);
  });
}

/// A copy of `source` whose values are not validated.
template <class Dense>
Dense materialize_unchecked(const RowSource& source) {
  Dense copy(source.rows(), source.cols());
  for_each_tile(source, [&](Range rows, const ConstTile& tile) {
    copy_tile(writable(copy, rows, {0, tile.cols()}), tile);
  });
  return copy;
}

/// A validated copy of `source`, as a `Mat`, a `Vec` or a row-major matrix.
template <class Dense = Mat>
Dense materialize(ErrorContext context, std::string_view name, const RowSource& source) {
  Dense copy(source.rows(), source.cols());
  for_each_tile(source, [&](Range rows, const ConstTile& tile) {
    require_finite(context, name, source, rows.first, tile);
    if constexpr (Dense::IsRowMajor) {
      copy.middleRows(rows.first, rows.size) = tile;
    } else {
      copy_tile(writable(copy, rows, {0, tile.cols()}), tile);
    }
  });
  return copy;
}

inline void require_vector(ErrorContext context, std::string_view name, const RowSource& source) {
  if (source.cols() != 1) fail(context, name, " is ", format_shape(source), " but must be a vector");
}

REGRESS_NOINLINE inline void require_same_rows(ErrorContext context, std::string_view name,
                                               const RowSource& source, std::string_view other_name,
                                               const RowSource& other) {
  if (source.rows() != other.rows()) {
    fail(context, name, " is ", format_shape(source), " but ", other_name, " is ", format_shape(other),
         "; they must have the same number of rows");
  }
}

/// A validated copy of a user's vector.
template <class Data>
Vec read_vector(ErrorContext context, std::string_view name, const Data& data) {
  const Input input(context, name, data);
  require_vector(context, name, *input);
  return materialize<Vec>(context, name, *input);
}

}  // namespace regress::detail
