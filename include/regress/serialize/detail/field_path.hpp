#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "regress/core/error.hpp"
#include "regress/core/types.hpp"
#include "regress/table/detail/text.hpp"

namespace regress::detail::files {

/// The path from the root of a model file to one of its values, for error messages.
class FieldPath {
 public:
  /// Messages start with `origin`, such as `load: "model.json"`.
  explicit FieldPath(std::string origin) : origin_(std::move(origin)) {}

  /// `key` must stay valid until the matching `leave`.
  void enter(std::string_view key) { steps_.push_back({key, -1}); }
  void enter(Index index) { steps_.push_back({{}, index}); }
  void leave() { steps_.pop_back(); }

  /// Throws an `IoError` such as "load: steps[1].fitted.coef parts...".
  template <class... Parts>
  [[noreturn]] void fail(const Parts&... parts) const {
    detail::fail<IoError>({origin_}, text(), parts...);
  }

 private:
  struct Step {
    std::string_view key;
    Index index;
  };

  REGRESS_COLD std::string text() const {
    std::string path;
    for (const auto& [key, index] : steps_) {
      path += index >= 0 ? concat('[', index, ']') : concat(path.empty() ? "" : ".", format_for_display(key));
    }
    return path.empty() ? "the file" : path;
  }

  std::string origin_;
  std::vector<Step> steps_;
};

}  // namespace regress::detail::files
