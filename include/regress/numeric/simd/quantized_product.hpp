#pragma once

#include <cstdint>

#include "regress/numeric/simd/quantize.hpp"
#include "regress/numeric/simd/transpose.hpp"

#ifdef REGRESS_SIMD

namespace regress::detail::simd {

// For both vectors: sums[k] += the inner product of `pair` and the pair in each lane of left[k]. Vector
// extensions cannot express `pmaddwd`.
inline void add_pair_products(Lanes<4, IntegerPair>* sums, const Lanes<4, IntegerPair>* left,
                              const IntegerPair& pair) {
  REGRESS_UNROLL
  for (int k = 0; k < 2; ++k) {
    Lanes<4, IntegerPair> products = Lanes<4, IntegerPair>{} + pair;
    asm("pmaddwd {%1, %0|%0, %1}" : "+x"(products) : "x"(left[k]));
    sums[k] += products;
  }
}

[[gnu::target("avx2")]] inline void add_pair_products(Lanes<8, IntegerPair>* sums,
                                                      const Lanes<8, IntegerPair>* left,
                                                      const IntegerPair& pair) {
  // Every register is in use, so any reordering by the compiler would spill.
  Lanes<8, IntegerPair> right, products;
  asm("vpbroadcastd {%6, %2|%2, %6}\n\t"
      "vpmaddwd {%4, %2, %3|%3, %2, %4}\n\t"
      "vpmaddwd {%5, %2, %2|%2, %2, %5}\n\t"
      "vpaddd {%3, %0, %0|%0, %0, %3}\n\t"
      "vpaddd {%2, %1, %1|%1, %1, %2}"
      : "+x"(sums[0]), "+x"(sums[1]), "=&x"(right), "=&x"(products)
      : "x"(left[0]), "x"(left[1]), "m"(pair));
}

[[gnu::target("avx512f,avx512bw")]] inline void add_pair_products(Lanes<16, IntegerPair>* sums,
                                                                  const Lanes<16, IntegerPair>* left,
                                                                  const IntegerPair& pair) {
  const Lanes<16, IntegerPair> right = Lanes<16, IntegerPair>{} + pair;
  REGRESS_UNROLL
  for (int k = 0; k < 2; ++k) {
    Lanes<16, IntegerPair> products;
    asm("vpmaddwd {%2, %1, %0|%0, %1, %2}" : "=v"(products) : "v"(left[k]), "v"(right));
    sums[k] += products;
  }
}

/// C += Z'Z on and below the diagonal, in the rows [first, end) of C, for a matrix Z from `Quantize`. The
/// sums of integers are exact. It is vectorized along the columns of C, and packs one panel of Z at a time.
struct QuantizedProduct {
  static constexpr Size max_depth = 256;

  struct Operands {
    const IntegerPair* z;
    Size stride, depth;  ///< In pairs. `depth` is a multiple of 4.
    const double* units;
    double* c;
    Size c_stride;
    Size first, end, cols;
    /// Each block prefetches 2 `depth` doubles of the caller's next input.
    const char* prefetch_data;
    Size prefetch_stride, prefetch_count;
  };

  template <class Doubles>
  REGRESS_KERNEL static void run(Operands args) {
    constexpr int height = height_of<Doubles>;
    alignas(64) IntegerPair panel[max_depth * height];
    // The incomplete panel is the top one, which has the fewest blocks.
    for (Size row = args.end - height; row + height > args.first; row -= height) {
      pack_panel<height>(panel, args, row);
      for (Size col = 0; col < row + height && col < args.cols; col += block_cols) {
        alignas(64) std::int32_t sums[block_cols * height];
        multiply_block<Lanes<height / 2, IntegerPair>>(sums, panel, args, row, col);
        add_block<Doubles>(sums, args, row, col);
      }
    }
  }

 private:
  // A block of two vectors by six columns fills 16 registers.
  static constexpr int block_cols = 6;
  template <class Doubles>
  static constexpr int height_of = 2 * width_of<Doubles, IntegerPair>;

  template <int height>
  REGRESS_KERNEL static void pack_panel(IntegerPair* panel, const Operands& args, Size row) {
    for (Size i = 0; i < height; i += 4) {
      const IntegerPair* columns[4];
      REGRESS_UNROLL
      for (int j = 0; j < 4; ++j) columns[j] = args.z + (row + i + j > 0 ? row + i + j : 0) * args.stride;
      for (Size k = 0; k < args.depth; k += 4) {
        Lanes<4, IntegerPair> block[4];
        REGRESS_UNROLL
        for (int j = 0; j < 4; ++j) load(block[j], columns[j] + k);
        transpose_block(block);
        REGRESS_UNROLL
        for (int j = 0; j < 4; ++j) store(panel + (k + j) * height + i, block[j]);
      }
    }
  }

  /// A block that extends past the matrix repeats the last column.
  template <class V>
  REGRESS_KERNEL static void multiply_block(std::int32_t* out, const IntegerPair* panel, Operands& args,
                                            Size row, Size col) {
    constexpr int width = width_of<V, IntegerPair>;
    const IntegerPair* right[block_cols];
    V sums[block_cols][2];
    REGRESS_UNROLL
    for (int j = 0; j < block_cols; ++j) {
      const Size column = col + j < args.cols ? col + j : args.cols - 1;
      right[j] = args.z + column * args.stride;
      sums[j][0] = sums[j][1] = V{};
      const double* const c = args.c + column * args.c_stride + (row > 0 ? row : 0);
      REGRESS_UNROLL
      for (int i = 0; i <= 2 * width; i += 8) __builtin_prefetch(c + i, 1);
    }
    // Without further input, it prefetches the columns of the next block.
    const bool has_input = args.prefetch_count > 0;
    const char* ahead =
        has_input ? args.prefetch_data : reinterpret_cast<const char*>(right[block_cols - 1] + args.stride);
    if (--args.prefetch_count > 0) args.prefetch_data += args.prefetch_stride;
    const Size ahead_step = has_input ? 32 : 48;
    for (Size k = 0; k < args.depth; k += 2, panel += 4 * width, ahead += ahead_step) {
      asm("" : "+r"(k));  // Otherwise each column gets a pointer increment of its own.
      __builtin_prefetch(ahead, 0, 2);
      REGRESS_UNROLL
      for (int step = 0; step < 2; ++step) {
        V left[2];
        load(left[0], panel + 2 * step * width);
        load(left[1], panel + (2 * step + 1) * width);
        REGRESS_UNROLL
        for (int j = 0; j < block_cols; ++j) add_pair_products(sums[j], left, right[j][k + step]);
      }
    }
    REGRESS_UNROLL
    for (int k = 0; k < 2 * block_cols; ++k)
      store(out + k * width, reinterpret_cast<Lanes<width, std::int32_t>>(sums[k / 2][k % 2]));
  }

  template <class Doubles>
  REGRESS_KERNEL static void add_block(const std::int32_t* sums, const Operands& args, Size row, Size col) {
    constexpr int width = width_of<Doubles>;
    constexpr int height = height_of<Doubles>;
    for (Size j = col; j < col + block_cols && j < args.cols; ++j, sums += height) {
      double* const c = args.c + j * args.c_stride;
      const double unit = args.units[j];
      if (row < args.first) {
        for (Size i = args.first; i < row + height; ++i) c[i] += sums[i - row] * (args.units[i] * unit);
        continue;
      }
      REGRESS_UNROLL
      for (int i = 0; i < height; i += width) {
        Lanes<width, std::int32_t> integers;
        Doubles units, values;
        load(integers, sums + i);
        load(units, args.units + row + i);
        load(values, c + row + i);
        values += __builtin_convertvector(integers, Doubles) * (units * unit);
        store(c + row + i, values);
      }
    }
  }
};

}  // namespace regress::detail::simd

#endif
