#include <sstream>

#include "regress/json.hpp"
#include "support/catch.hpp"
#include "support/tables.hpp"

namespace categories_v1_test {

using namespace regress;

/// An encoder of the text column "t" and the numeric column "n", in format version 1.
OneHotEncoder<> load_encoder() {
  std::istringstream file(
      R"({"format": "regress", "format_version": 1, "type": "OneHotEncoder", "scalar": "double",
    "options": {}, "fitted": {"n_features_in": 2, "feature_names_in": ["t", "n"], "allows_unknown": true, "columns": [
      {"kind": "text", "categories": ["", "'-", "1", "NA"], "missing_spellings": [], "missing_category": -1,
       "outputs": [0, 1, 2, 3], "infrequent": [], "unknown_output": -1},
      {"kind": "number", "categories": [7, 1541815603606036480.0, "NaN"],
       "outputs": [4, 5, 6], "infrequent": [], "unknown_output": -1}]}})");
  return load<OneHotEncoder<>>(file);
}

TEST_CASE("an encoder of format version 1 keeps its rules for markers and numbers, also when saved again") {
  std::stringstream saved;
  save(load_encoder(), saved);
  for (const OneHotEncoder<>& encoder : {load_encoder(), load<OneHotEncoder<>>(saved)}) {
    CHECK(encoder.transform(test::parse("t,n\nNA,007\n,1541815603606036481\n?,None\n'-,8\n")) ==
          Mat{{0, 0, 0, 1, 1, 0, 0}, {1, 0, 0, 0, 0, 1, 0}, {0, 0, 0, 0, 0, 0, 1}, {0, 1, 0, 0, 0, 0, 0}});
    CHECK(encoder.transform(test::parse("t,n\n1.0,7\n")) == Mat{{0, 0, 1, 0, 1, 0, 0}});
  }
}

}  // namespace categories_v1_test
