#pragma once

#include <type_traits>

namespace regress::detail {

/// The return type of an accessor with the explicit object parameter `Self&&`: a reference to the member of
/// an lvalue, and a copy of the member of a temporary, so that `const auto& w = Ridge{}.fit(X, y).coef();`
/// does not dangle.
template <class Self, class T>
using MemberResult = std::conditional_t<std::is_lvalue_reference_v<Self>, const T&, T>;

/// The same, but the reference is mutable if the object is.
template <class Self, class T>
using MutableMemberResult =
    std::conditional_t<std::is_lvalue_reference_v<Self> && !std::is_const_v<std::remove_reference_t<Self>>,
                       T&, MemberResult<Self, T>>;

}  // namespace regress::detail
