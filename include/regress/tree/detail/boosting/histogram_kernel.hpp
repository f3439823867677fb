#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "regress/tree/detail/boosting/run_kernel.hpp"

namespace regress::detail::boosting {

using RowIndex = std::uint32_t;

/// The bin codes of consecutive features, by row.
struct CodePanel {
  static constexpr simd::Size word_size = 4;  ///< `row_stride` is a multiple of it.
  static constexpr simd::Size max_width = 32;

  const std::uint8_t* codes;
  simd::Size row_stride;
  simd::Size feature_count;
  const simd::Size* bin_offsets;  ///< The first bin of each feature in the histogram.
};

/// The derivatives of the weighted loss by row. `hessians` is null if all are 1.
struct Derivatives {
  const double* gradients = nullptr;
  const double* hessians = nullptr;
};

/// Adds rows to the histograms of a panel. A bin is `bin_width` doubles, so that one vector addition updates
/// it: {gradient, count}, or {gradient, count, hessian, 0}.
///
/// The histograms of a panel exceed the L1 cache, so the kernel gathers a block of rows, and makes a pass
/// over it for each word of codes. Gathering waits for memory, so it is interleaved with the previous block's
/// passes.
template <int bin_width>
struct HistogramKernel {
  static constexpr simd::Size block_size = 1040;  // Not a power of two, which would cause cache conflicts.
  static constexpr simd::Size word_size = CodePanel::word_size;
  static constexpr simd::Size max_word_count = CodePanel::max_width / word_size;

  struct Block {
    alignas(64) double terms[block_size][bin_width];
    std::uint8_t words[max_word_count][block_size][word_size];
  };

  /// `blocks` points to two of them.
  template <class V>
  REGRESS_KERNEL static void run(CodePanel panel, Derivatives derivatives, const RowIndex* rows,
                                 simd::Size row_count, Block* blocks, double* histogram) {
    constexpr simd::Size gather_size = 8;
    const simd::Size word_count = (panel.feature_count + word_size - 1) / word_size;
    Gatherer gatherer{panel, derivatives, rows, rows + row_count - 1};
    gatherer.start_block(blocks[0]);
    gatherer.gather(block_size);
    for (int k = 0; gatherer.count > 0; k = 1 - k) {
      const simd::Size count = gatherer.count;
      gatherer.start_block(blocks[1 - k]);
      for (simd::Size w = 0; w < word_count; ++w) {
        for (simd::Size first = 0; first < count; first += gather_size * word_count) {
          gatherer.gather(gather_size);
          accumulate_word(panel, blocks[k], w, first, std::min(first + gather_size * word_count, count),
                          histogram);
        }
      }
    }
  }

 private:
  /// Copies the codes and derivatives of successive rows to a block.
  struct Gatherer {
    CodePanel panel;
    Derivatives derivatives;
    const RowIndex* next_row;
    const RowIndex* last_row;
    Block* block = nullptr;
    simd::Size count = 0;  ///< Of the rows in `block`.

    REGRESS_KERNEL void start_block(Block& empty_block) {
      block = &empty_block;
      count = 0;
    }

    REGRESS_KERNEL void gather(simd::Size max_count) {
      constexpr simd::Size prefetch_distance = 16;
      const simd::Size end = std::min(count + std::min(max_count, last_row + 1 - next_row), block_size);
      for (; count < end; ++count, ++next_row) {
        const RowIndex later_row = next_row[std::min(prefetch_distance, last_row - next_row)];
        simd::prefetch(panel.codes + later_row * panel.row_stride);
        simd::prefetch(panel.codes + later_row * panel.row_stride + panel.row_stride - 1);
        simd::prefetch(derivatives.gradients + later_row);
        const RowIndex row = *next_row;
        block->terms[count][0] = derivatives.gradients[row];
        block->terms[count][1] = 1;
        if constexpr (bin_width > 2) {
          simd::prefetch(derivatives.hessians + later_row);
          block->terms[count][2] = derivatives.hessians[row];
          block->terms[count][3] = 0;
        }
        const std::uint8_t* const codes = panel.codes + row * panel.row_stride;
#pragma GCC unroll 8
        for (simd::Size w = 0; w < max_word_count; ++w) {
          if (w * word_size >= panel.row_stride) break;
          std::memcpy(block->words[w][count], codes + w * word_size, word_size);
        }
      }
    }
  };

  REGRESS_KERNEL static void accumulate_word(const CodePanel& panel, const Block& block, simd::Size word,
                                             simd::Size first, simd::Size end, double* histogram) {
    const simd::Size* const bin_offsets = panel.bin_offsets + word * word_size;
    switch (panel.feature_count - word * word_size) {
      case 1:
        return accumulate<1>(block, word, first, end, bin_offsets, histogram);
      case 2:
        return accumulate<2>(block, word, first, end, bin_offsets, histogram);
      case 3:
        return accumulate<3>(block, word, first, end, bin_offsets, histogram);
      default:
        return accumulate<4>(block, word, first, end, bin_offsets, histogram);
    }
  }

  /// Adds the rows [`first`, `end`) of `block` to the histograms of the first `feature_count` codes of
  /// `word`.
  template <int feature_count>
  REGRESS_KERNEL static void accumulate(const Block& block, simd::Size word, simd::Size first, simd::Size end,
                                        const simd::Size* bin_offsets, double* histogram) {
    double* bins[word_size];
#pragma GCC unroll 4
    for (int k = 0; k < feature_count; ++k) bins[k] = histogram + bin_offsets[k] * bin_width;
    for (simd::Size i = first; i < end; ++i) {
      Bin term;
      load_bin(term, block.terms[i]);
#pragma GCC unroll 4
      for (int k = 0; k < feature_count; ++k)
        add_to_bin(bins[k] + simd::Size{block.words[word][i][k]} * bin_width, term);
    }
  }

#ifdef REGRESS_SIMD
  using Bin = simd::Lanes<bin_width>;

  REGRESS_KERNEL static void load_bin(Bin& bin, const double* source) { simd::load(bin, source); }

  REGRESS_KERNEL static void add_to_bin(double* bin, const Bin& term) {
    Bin sum;
    simd::load(sum, bin);
    sum += term;
    simd::store(bin, sum);
  }
#else
  using Bin = double[bin_width];

  static void load_bin(Bin& bin, const double* source) { std::copy_n(source, bin_width, bin); }

  static void add_to_bin(double* bin, const Bin& term) {
    for (int k = 0; k < bin_width; ++k) bin[k] += term[k];
  }
#endif
};

}  // namespace regress::detail::boosting
