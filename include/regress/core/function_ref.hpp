#pragma once

#include <utility>

#include "regress/core/language.hpp"

namespace regress::detail {

template <class Signature>
class FunctionRef;

/// A non-owning reference to a callable. A function that takes one is compiled once, not once per caller.
template <class Result, class... Args>
class FunctionRef<Result(Args...)> {
 public:
  template <class Function>
  FunctionRef(const Function& function) : function_(&function), call_(&call<Function>) {}

  Result operator()(Args... args) const { return call_(function_, std::forward<Args>(args)...); }

 private:
  template <class Function>
  static Result call(const void* function, Args... args) {
    return static_cast<Result>((*static_cast<const Function*>(function))(std::forward<Args>(args)...));
  }

  const void* function_;
  Result (*call_)(const void*, Args...);
};

}  // namespace regress::detail
