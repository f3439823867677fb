#pragma once

#include <initializer_list>
#include <string_view>

#include "regress/core/member_result.hpp"
#include "regress/data/input.hpp"

namespace regress::detail {

/// A copy of a user's vector, for the types that mark its role. The function that receives the values
/// validates them.
class OwnedVector {
 public:
  template <class Self>
  MemberResult<Self, Vec> values(this Self&& self) {
    return self.values_;
  }

 protected:
  template <class Data>
  OwnedVector(ErrorContext context, std::string_view name, const Data& data) {
    const Input input(context, name, data);
    require_vector(context, name, *input);
    values_ = materialize_unchecked<Vec>(*input);
  }

  explicit OwnedVector(std::initializer_list<BracedNumber> numbers) : values_(std::ssize(numbers)) {
    for (double* output = values_.data(); const BracedNumber number : numbers) *output++ = number.value;
  }

 private:
  Vec values_;
};

}  // namespace regress::detail
