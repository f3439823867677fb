#pragma once

// Without -march, Eigen uses only SSE2. On x86-64 with GCC or Clang, the kernels in this directory are
// compiled for each SIMD width and selected at run time. On other targets, and under REGRESS_EIGEN_ONLY,
// equivalent Eigen expressions run. MinGW is excluded because its GCC does not align wide vectors on the
// stack.
#if !defined(REGRESS_EIGEN_ONLY) && defined(__x86_64__) && defined(__GNUC__) && !defined(_WIN32)
#define REGRESS_SIMD
#endif

#include <cstddef>
#include <utility>

#ifdef REGRESS_SIMD
#define REGRESS_KERNEL [[gnu::always_inline]] inline
#define REGRESS_UNROLL _Pragma("GCC unroll 32")
#else
#define REGRESS_KERNEL inline
#define REGRESS_UNROLL
#endif

namespace regress::detail::simd {

using Size = std::ptrdiff_t;

template <class V, class Element = double>
inline constexpr int width_of = sizeof(V) / sizeof(Element);

// A scalar is a vector with one lane.
template <class Element>
void load(Element& lane, const Element* from) {
  lane = *from;
}
template <class Element>
void store(Element* to, const Element& lane) {
  *to = lane;
}

REGRESS_KERNEL void prefetch([[maybe_unused]] const void* memory) {
#ifdef __GNUC__
  __builtin_prefetch(memory);
#endif
}

#ifdef REGRESS_SIMD

template <int width, class Element>
struct LaneTypes {
  using Lanes [[gnu::vector_size(width * sizeof(Element))]] = Element;
  using Unaligned
      [[gnu::vector_size(width * sizeof(Element)), gnu::aligned(sizeof(Element)), gnu::may_alias]] = Element;
};

/// `width` elements in one register. Pass it by reference: passing by value depends on the target's ABI.
template <int width, class Element = double>
using Lanes = typename LaneTypes<width, Element>::Lanes;

template <class V, class Element>
REGRESS_KERNEL void load(V& lanes, const Element* from) {
  lanes = *reinterpret_cast<const typename LaneTypes<width_of<V, Element>, Element>::Unaligned*>(from);
}

template <class V, class Element>
REGRESS_KERNEL void store(Element* to, const V& lanes) {
  *reinterpret_cast<typename LaneTypes<width_of<V, Element>, Element>::Unaligned*>(to) = lanes;
}

/// Zeros, then `count` ones. The last vector of a loop overlaps the previous one, and this masks the overlap.
template <class Element = double, class V>
REGRESS_KERNEL void load_tail_mask(V& mask, Size count) {
  static constexpr Element steps[32] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
                                        1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
  load(mask, steps + 16 - width_of<V, Element> + count);
}

/// The index, in two concatenated vectors, of the first term of the sum for `lane`. Terms are `gap` apart.
/// Adjacent terms are added within their 16-byte `block`, which avoids slow cross-block shuffles.
constexpr int get_first_term_lane(int lane, int width, int block, int gap) {
  if (gap > 1) return lane / gap * 2 * gap + lane % gap;
  const int half = block / 2;
  return lane % block / half * width + lane / block * block + 2 * (lane % half);
}

template <int block, int gap, class V, int... lane>
REGRESS_KERNEL void add_pairs(V& sums, const V& a, const V& b,
                              std::integer_sequence<int, lane...> /*lanes*/) {
  constexpr int width = sizeof...(lane);
  sums = __builtin_shufflevector(a, b, get_first_term_lane(lane, width, block, gap)...) +
         __builtin_shufflevector(a, b, (get_first_term_lane(lane, width, block, gap) + gap)...);
}

/// Computes the horizontal sum of each of `count` vectors, and stores the sums in order in the lanes of the
/// first vectors.
template <int count, int added = 1, class V>
REGRESS_KERNEL void add_lanes(V* vectors) {
  constexpr int block = 16 / sizeof(vectors[0][0]);
  constexpr int width = sizeof(V) / sizeof(vectors[0][0]);
  if constexpr (added < width) {
    REGRESS_UNROLL
    for (int k = 0; k < count; k += 2) {
      add_pairs<block, (added < block ? 1 : block)>(vectors[k / 2], vectors[k],
                                                    vectors[k + 1 < count ? k + 1 : k],
                                                    std::make_integer_sequence<int, width>{});
    }
    add_lanes<(count + 1) / 2, 2 * added>(vectors);
  }
}

/// The widest SIMD width that the CPU supports, in doubles.
inline int native_width() {
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return 2;
  return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") ? 8 : 4;
}

/// The SIMD width in use. Tests lower it to cover every version of a kernel.
inline int& active_width() {
  static int width = native_width();
  return width;
}

template <class Kernel, class... Args>
[[gnu::target("avx512f,avx512bw,avx2,fma"), gnu::flatten]] void run_avx512(Args... args) {
  Kernel::template run<Lanes<8>>(args...);
}

template <class Kernel, class... Args>
[[gnu::target("avx2,fma"), gnu::flatten]] void run_avx2(Args... args) {
  Kernel::template run<Lanes<4>>(args...);
}

template <class Kernel, class... Args>
[[gnu::noinline]] void run_sse2(Args... args) {
  Kernel::template run<Lanes<2>>(args...);
}

/// Calls `Kernel::run<Lanes<width>>(args...)`. The arguments may contain only scalars and raw pointers.
template <class Kernel, class... Args>
void dispatch(Args... args) {
  switch (active_width()) {
    case 8:
      return run_avx512<Kernel>(args...);
    case 4:
      return run_avx2<Kernel>(args...);
    default:
      return run_sse2<Kernel>(args...);
  }
}

#endif

}  // namespace regress::detail::simd
