#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>

#include "regress/core/error.hpp"
#include "regress/core/member_result.hpp"
#include "regress/data/input.hpp"

namespace regress::detail {

/// A string literal as a template argument.
template <std::size_t size>
struct EstimatorName {
  char characters[size] = {};

  consteval EstimatorName(const char (&literal)[size]) {
    for (std::size_t i = 0; i < size; ++i) characters[i] = literal[i];
  }
};

/// The base of every estimator: its name, its options, and its fitted state as one plain value.
///
/// `Name` starts its error messages and is its type in model files. `StateType` has a member
/// `Features features` and holds all that a prediction needs, so `set_options` has no effect until the next
/// `fit`, which also validates the options.
template <EstimatorName Name, class OptionsType, class StateType>
class Estimator {
 public:
  using Options = OptionsType;
  using State = StateType;

  static constexpr std::string_view name = Name.characters;

  /// Marks the classes whose methods also take a `RowSource` as X and `Weights` as `sample_weight`.
  static constexpr bool reads_row_sources = true;

  template <class Self>
  MemberResult<Self, Options> options(this Self&& self) {
    return self.Estimator::options_;
  }

  void set_options(Options options) { options_ = std::move(options); }

  bool is_fitted() const { return state_.has_value(); }
  Index n_features_in() const { return state("n_features_in").features.count; }

  /// The names of the columns in `fit`, or none if they had no names.
  template <class Self>
  MemberResult<Self, Names> feature_names_in(this Self&& self) {
    return self.state("feature_names_in").features.names;
  }

  /// The fitted state. `method` names the caller in the `NotFitted` error.
  const State& state(std::string_view method = "state") const {
    if (!state_) fail<NotFitted>(get_context(method), "this estimator is not fitted; call fit first");
    return *state_;
  }

  void set_state(State state) { state_.emplace(std::move(state)); }

 protected:
  Estimator() = default;
  explicit Estimator(Options options) : options_(std::move(options)) {}

  // Composites copy their steps at many call sites, each of which would otherwise inline the whole state.
  REGRESS_NOINLINE Estimator(const Estimator&) = default;
  Estimator& operator=(const Estimator&) = default;
  REGRESS_NOINLINE ~Estimator() = default;

  // A moved-from estimator is unfitted, not fitted with empty vectors.
  REGRESS_NOINLINE Estimator(Estimator&& other) noexcept
      : options_(std::move(other.options_)), state_(std::exchange(other.state_, std::nullopt)) {}

  Estimator& operator=(Estimator&& other) noexcept {
    options_ = std::move(other.options_);
    state_ = std::exchange(other.state_, std::nullopt);
    return *this;
  }

  static constexpr ErrorContext get_context(std::string_view method) { return {name, method}; }

  /// For a fitted estimator that is updated in place.
  State& mutable_state() { return *state_; }

 private:
  Options options_ = {};
  std::optional<State> state_;
};

}  // namespace regress::detail
