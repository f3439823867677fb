#pragma once

namespace regress {

/// How a support vector machine measures the likeness of two samples x and z.
enum class Kernel {
  linear,  ///< x'z
  poly,    ///< (gamma x'z + coef0)^degree
  rbf,     ///< exp(-gamma |x - z|^2)
  sigmoid  ///< tanh(gamma x'z + coef0)
};

enum class GammaRule {
  scale,      ///< 1 / (columns * the variance of all entries of X)
  automatic,  ///< 1 / columns
  value
};

/// A kernel's coefficient: a number, `Gamma::scale` or `Gamma::automatic`.
struct Gamma {
  static constexpr GammaRule scale = GammaRule::scale;
  static constexpr GammaRule automatic = GammaRule::automatic;

  constexpr Gamma() = default;
  constexpr Gamma(GammaRule chosen) : rule(chosen) {}
  constexpr Gamma(double number) : rule(GammaRule::value), value(number) {}

  bool operator==(const Gamma&) const = default;

  GammaRule rule = GammaRule::scale;
  double value = 0;  ///< Read only under `GammaRule::value`.
};

namespace detail::files {

void describe(auto& archive, Kernel& kernel) {
  archive.enumeration(kernel, {{Kernel::linear, "linear"},
                               {Kernel::poly, "poly"},
                               {Kernel::rbf, "rbf"},
                               {Kernel::sigmoid, "sigmoid"}});
}

void describe(auto& archive, Gamma& gamma) {
  archive.object([&] {
    archive.custom_field("kind", [&] {
      archive.enumeration(
          gamma.rule,
          {{GammaRule::scale, "scale"}, {GammaRule::automatic, "auto"}, {GammaRule::value, "value"}});
    });
    archive.field("value", gamma.value);
  });
}

}  // namespace detail::files
}  // namespace regress
