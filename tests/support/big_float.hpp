#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

namespace test {

/// Floating point with about 700 digits and an unbounded exponent, in integer arithmetic only. As a reference
/// it is independent of the library and of compiler flags.
class BigFloat {
 public:
  BigFloat() = default;

  BigFloat(double value) : negative_(value < 0) {
    int exponent = 0;
    double fraction = std::frexp(std::abs(value), &exponent);
    exponent_ = (exponent + 32 * 100) / 32 - 100 + 1;
    fraction = std::ldexp(fraction, exponent - 32 * exponent_);
    for (std::size_t k = 0; k < 4; ++k) {
      fraction = std::ldexp(fraction, 32);
      limbs_[k] = static_cast<std::uint32_t>(fraction);
      fraction -= limbs_[k];
    }
    normalize();
  }

  explicit operator double() const { return std::ldexp(fraction(), 32 * exponent_); }

  BigFloat operator-() const {
    BigFloat result = *this;
    result.negative_ = !negative_;
    return result;
  }

  friend BigFloat operator+(const BigFloat& a, const BigFloat& b) {
    if (a.is_zero() || b.is_zero()) return a.is_zero() ? b : a;
    const bool a_larger = a.exponent_ != b.exponent_ ? a.exponent_ > b.exponent_ : a.limbs_ > b.limbs_;
    const BigFloat& large = a_larger ? a : b;
    const BigFloat& small = a_larger ? b : a;
    const int limb_shift = large.exponent_ - small.exponent_;
    const std::int64_t sign = a.negative_ == b.negative_ ? 1 : -1;
    BigFloat sum = large;
    ++sum.exponent_;
    std::int64_t carry = 0;
    for (int k = size - 2; k >= 0; --k) {
      carry += large.limbs_.data()[k] + (k >= limb_shift ? sign * small.limbs_.data()[k - limb_shift] : 0);
      sum.limbs_.data()[k + 1] = static_cast<std::uint32_t>(carry);
      carry >>= 32;
    }
    sum.limbs_[0] = static_cast<std::uint32_t>(carry);
    sum.normalize();
    return sum;
  }

  friend BigFloat operator-(const BigFloat& a, const BigFloat& b) { return a + -b; }

  friend BigFloat operator*(const BigFloat& a, const BigFloat& b) {
    BigFloat product;
    product.negative_ = a.negative_ != b.negative_;
    product.exponent_ = a.exponent_ + b.exponent_;
    std::uint32_t* const out = product.limbs_.data();
    const std::uint32_t* const right = b.limbs_.data();
    for (int i = size - 2; i >= 0; --i) {
      const std::uint64_t left = a.limbs_.data()[i];
      std::uint64_t carry = 0;
      for (int j = size - 2 - i; left != 0 && j >= 0; --j) {
        carry += left * right[j] + out[i + j + 1];
        out[i + j + 1] = static_cast<std::uint32_t>(carry);
        carry >>= 32;
      }
      out[i] = static_cast<std::uint32_t>(carry);
    }
    product.normalize();
    return product;
  }

  /// 1 / this, by Newton's iteration.
  BigFloat reciprocal() const {
    BigFloat x = 1 / fraction();
    x.exponent_ -= exponent_;
    for (int step = 0; step < 6; ++step) x = x * (BigFloat(2) - *this * x);
    return x;
  }

 private:
  static constexpr int size = 76;

  bool is_zero() const { return limbs_[0] == 0; }

  double fraction() const {
    const double value = 0x1p-32 * (limbs_[0] + 0x1p-32 * (limbs_[1] + 0x1p-32 * limbs_[2]));
    return negative_ ? -value : value;
  }

  void normalize() {
    const auto first =
        std::find_if(limbs_.begin(), limbs_.end(), [](std::uint32_t limb) { return limb != 0; });
    if (first == limbs_.begin()) return;
    exponent_ -= static_cast<int>(first - limbs_.begin());
    std::fill(std::copy(first, limbs_.end(), limbs_.begin()), limbs_.end(), 0);
  }

  std::array<std::uint32_t, size> limbs_ =
      {};  // The base-2^32 digits of the fraction, most significant first.
  int exponent_ = 0;
  bool negative_ = false;
};

}  // namespace test
