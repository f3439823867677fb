#pragma once

#include <cstddef>
#include <optional>
#include <type_traits>
#include <utility>

#include "regress/data/row_source.hpp"
#include "regress/numeric/simd/widen.hpp"

// The row sources that read a user's data in place.
namespace regress::detail {

enum class Order { by_rows, by_columns };

/// Reads any storage through `element(i, j)`. `order` is the storage order. If each row or column consists of
/// contiguous doubles, `element` may return a reference.
template <Order order, class Element>
class ElementSource : public RowSource {
 public:
  ElementSource(Index rows, Index cols, Element element, Names names = {})
      : RowSource(rows, cols), element_(std::move(element)), names_(std::move(names)) {}

  ConstTile block(Range rows, Range cols, Scratch& scratch) const override {
    Tile out = scratch.take(rows.size, cols.size);
    if constexpr (requires { element_.widen(rows, cols, out); }) {
      if (element_.widen(rows, cols, out)) return view(out);
    }
    const Index full_run_rows = rows.size / run_length * run_length;
    if constexpr (order == Order::by_rows) {
      for (Index i = 0; i < full_run_rows; i += run_length) {
        for (Index j = 0; j < cols.size; ++j) copy_run(rows.first + i, cols.first + j, &out.coeffRef(i, j));
      }
    } else {
      for (Index j = 0; j < cols.size; ++j) {
        for (Index i = 0; i < full_run_rows; i += run_length)
          copy_run(rows.first + i, cols.first + j, &out.coeffRef(i, j));
      }
    }
    for (Index j = 0; j < cols.size; ++j) {
      for (Index i = full_run_rows; i < rows.size; ++i)
        out.coeffRef(i, j) = get_value(rows.first + i, cols.first + j);
    }
    return view(out);
  }

  bool gather(std::span<const Index> rows, Range cols, Tile out) const override {
    const Index step = order == Order::by_rows ? run_length : out.rows();
    for (Index first = 0; first < out.rows(); first += step) {
      const Index last = std::min(first + step, out.rows());
      for (Index j = 0; j < cols.size; ++j) {
        for (Index i = first; i < last; ++i) out.coeffRef(i, j) = get_value(rows.data()[i], cols.first + j);
      }
    }
    return true;
  }

  Rounding rounding(Index /*col*/) const override {
    return get_rounding<std::decay_t<decltype(element_(0, 0))>>();
  }

  Names names() const override { return names_; }

  const double* row_data(Index row) const override {
    return order == Order::by_rows ? get_address(row, 0) : nullptr;
  }
  const double* column_data(Index col) const override {
    return order == Order::by_columns ? get_address(0, col) : nullptr;
  }

  bool is_strided_array() const override {
    return requires { element_.stride; };
  }

  PrefetchRegion get_prefetch_region([[maybe_unused]] Range rows) const override {
    if constexpr (requires { element_.get_prefetch_region(rows, 1); })
      return element_.get_prefetch_region(rows, cols());
    return {};
  }

 private:
  static constexpr Index run_length = 8;

  double get_value(Index i, Index j) const { return static_cast<double>(element_(i, j)); }

  const double* get_address([[maybe_unused]] Index i, [[maybe_unused]] Index j) const {
    if constexpr (std::is_same_v<decltype(element_(i, j)), const double&>) return &element_(i, j);
    return nullptr;
  }

  void copy_run(Index i, Index j, double* out) const {
    fill_cache_line(out, [&](Index k) { return get_value(i + k, j); });
  }

  Element element_;
  Names names_;
};

/// The element accessor of a matrix in memory with the outer stride `stride`.
template <Order order, class Scalar>
struct StridedElement {
  const Scalar* data;
  Index stride;

  Scalar operator()(Index i, Index j) const {
    return order == Order::by_rows ? data[i * stride + j] : data[j * stride + i];
  }

#ifdef REGRESS_SIMD
  /// Copies a block to `out` with SIMD instructions, or returns false if it is too small for them.
  bool widen(Range rows, Range cols, Tile out) const
    requires std::is_same_v<Scalar, float>
  {
    if (rows.size < 8 || cols.size < 4) return false;
    constexpr bool by_rows = order == Order::by_rows;
    const Index offset = by_rows ? rows.first * stride + cols.first : cols.first * stride + rows.first;
    using Kernel = simd::Widen<Scalar>;
    simd::dispatch<Kernel>(typename Kernel::Operands{data + offset, stride, by_rows, out.data(),
                                                     out.outerStride(), rows.size, cols.size});
    return true;
  }
#endif

  PrefetchRegion get_prefetch_region(Range rows, Index cols) const {
    constexpr Index bytes = sizeof(Scalar);
    if (order == Order::by_columns) return {data + rows.first, stride * bytes, cols};
    return {data + rows.first * stride, rows.size * 8, stride <= 2 * cols ? stride * bytes / 8 : 0};
  }
};

/// Column-major `double` data, which is read without a copy.
class TileSource : public RowSource {
 public:
  explicit TileSource(const ConstTile& data) : RowSource(data.rows(), data.cols()), data_(data) {}

  ConstTile block(Range rows, Range cols, Scratch& /*scratch*/) const override {
    return view(data_, rows, cols);
  }

  bool is_in_place() const override { return true; }
  bool is_strided_array() const override { return true; }

  PrefetchRegion get_prefetch_region(Range rows) const override {
    return StridedElement<Order::by_columns, double>{data_.data(), data_.outerStride()}.get_prefetch_region(
        rows, cols());
  }

 private:
  ConstTile data_;
};

/// Row-major `double` data, which some passes read without a copy through `transposed`.
class RowMajorSource : public ElementSource<Order::by_rows, StridedElement<Order::by_rows, double>> {
 public:
  template <class Real = double>
  explicit RowMajorSource(const ConstTile& transposed)
      : ElementSource(transposed.cols(), transposed.rows(), {transposed.data(), transposed.outerStride()}),
        transposed_(transposed) {}

  std::optional<ConstTile> transposed() const override { return transposed_; }

 private:
  ConstTile transposed_;
};

}  // namespace regress::detail
