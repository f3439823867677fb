#include <sstream>

#include "estimator/log_link_model.hpp"
#include "regress/json.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"

namespace link_function_test {

using namespace regress;
using namespace regress::detail::files;
using test_models::LogLinkModel;

/// An `AnyPart` that reads only `LogLinkModel`, which is not among the registered estimators.
struct LogLinkPart : AnyPart {};

Schema get_schema(const LogLinkPart& part) { return part->schema; }

void describe_fields(Archive& archive, LogLinkPart& part) {
  describe_type(archive, LogLinkModel::name);
  part.node = std::make_shared<RegressorNode<LogLinkModel>>(archive);
}

TEST_CASE("a multi-output AnyModel applies the link function of its estimators") {
  const Mat Y{{3, 1}, {6, 10}, {12, 100}};
  std::stringstream file;
  save(MultiOutputRegressor(LogLinkModel({.alpha = 0})).fit({0, 1, 2}, Y), file);

  AnyPart root;
  read_json(file, "load", [&](Archive& archive) {
    archive.object([&] {
      for (const char* key : {"format", "format_version", "type"}) archive.ignore(key);
      root.node = std::make_shared<MultiOutputNode<LogLinkPart>>(archive);
    });
  });
  CHECK(test::relative_error(AnyModel(root).predict_targets({3, 4}), Mat{{24, 1e3}, {48, 1e4}}) < 1e-13);
}

}  // namespace link_function_test
