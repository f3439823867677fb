#pragma once

#include "regress/core/types.hpp"

namespace regress::detail {

/// The storage order of a kernel operand. A vector with any inner stride is a matrix in the opposite order.
template <class Operand>
inline constexpr int gemm_order =
    (Operand::IsRowMajor != 0) != (Operand::IsVectorAtCompileTime != 0) ? Eigen::RowMajor : Eigen::ColMajor;

template <class Operand>
Index get_gemm_stride(const Operand& operand) {
  return Operand::IsVectorAtCompileTime != 0 ? operand.innerStride() : operand.outerStride();
}

/// Eigen's blocked kernel, below the layer that starts threads.
template <int left_order, int right_order, class Element>
void run_gemm_kernel(TileOf<Element> C, Index depth, const Element* left, Index left_stride,
                     const Element* right, Index right_stride, Element factor) {
  using Eigen::ColMajor;
  using Eigen::Dynamic;
  using Kernel = Eigen::internal::general_matrix_matrix_product<Index, Element, left_order, false, Element,
                                                                right_order, false, ColMajor, 1>;
  Eigen::internal::gemm_blocking_space<ColMajor, Element, Element, Dynamic, Dynamic, Dynamic> blocking(
      C.rows(), C.cols(), depth, 1, true);
  Kernel::run(C.rows(), C.cols(), depth, left, left_stride, right, right_stride, C.data(), 1, C.outerStride(),
              factor, blocking, nullptr);
}

/// C += factor A B with Eigen, on the calling thread regardless of `Eigen::setNbThreads`. A and B are in
/// memory, with an inner stride of 1 unless they are vectors.
template <class Element, class Left, class Right>
void add_serial_product(TileOf<Element> C, const Left& A, const Right& B, Element factor) {
  if (C.size() == 0 || A.cols() == 0) return;
  if (C.cols() == 1) {
    C.col(0).noalias() += factor * A * B.col(0);
  } else if (C.rows() == 1) {
    C.row(0).noalias() += factor * A.row(0) * B;
  } else {
    run_gemm_kernel<gemm_order<Left>, gemm_order<Right>>(C, A.cols(), A.data(), get_gemm_stride(A), B.data(),
                                                         get_gemm_stride(B), factor);
  }
}

}  // namespace regress::detail
