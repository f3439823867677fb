#include <nlohmann/json.hpp>

#include "support/catch.hpp"
#include "support/data.hpp"
#include "support/tables.hpp"

namespace real_files_test {

using namespace regress;

Table load(const std::string& name, const CsvOptions& options = {}) {
  return read_csv(test::get_data_path(name), options);
}

TEST_CASE("public files have their documented shapes and missing-value counts", "[data]") {
  const auto [name, rows, cols, text, missing_count] =
      GENERATE(table<std::string, Index, Index, std::size_t, Index>({
          {"tutorials/car_crashes.csv", 51, 8, 1, 0},
          {"tutorials/bikeDetails.csv", 1061, 7, 3, 435},
          {"tutorials/boston.csv", 506, 14, 0, 0},
          {"tutorials/automobile.csv", 201, 29, 10, 5},
          {"real/california_housing.csv", 20640, 10, 1, 207},
          {"real/winequality-red.csv", 1599, 12, 0, 0},
          {"real/winequality-white.csv", 4898, 12, 0, 0},
          {"real/auto-mpg.csv", 398, 9, 1, 6},
          {"real/ames_train.csv", 1460, 81, 43, 6965},
          {"real/eyedata.csv", 120, 202, 1, 0},
      }));
  CAPTURE(name);
  const Table data = load(name);
  CHECK(data.rows() == rows);
  CHECK(data.cols() == cols);
  CHECK(data.text_names().size() == text);
  CHECK(data.missing_counts().total() == missing_count);
}

TEST_CASE("Auto MPG in columns between spaces equals its CSV form", "[data]") {
  const Table csv = load("real/auto-mpg.csv");
  const Table spaced = load("real/auto-mpg.data", {.delimiter = ' ', .names = csv.names()});
  CHECK(test::contents(spaced.drop("car name")) == test::contents(csv.drop("car name")));
  CHECK(spaced.text("car name").front() == "chevrolet chevelle malibu");
  CHECK_ERROR(load("real/auto-mpg.data"), IoError, "delimiter to ' '");
}

TEST_CASE("Ames and the eye data hold the values that pandas reads", "[data]") {
  const Table ames = load("real/ames_train.csv");
  CHECK(ames.vector("SalePrice").sum() == 264'144'946);
  CHECK(ames.missing_counts()["Alley"] == 1369);
  CHECK(ames.missing_counts()["GarageType"] == 81);
  const Table eyes = load("real/eyedata.csv");
  CHECK(eyes.text("column_1").front() == "V2");
  CHECK(eyes.vector("1377")[1] == 3.582208748);
}

TEST_CASE("the csv-spectrum suite gives its expected strings", "[data]") {
  int files = 0;
  for (const auto& entry : std::filesystem::directory_iterator(test::get_data_path("csv/csvs"))) {
    CAPTURE(entry.path());
    const Table table = read_csv(entry.path(), {.all_text = true});
    const auto expected = nlohmann::json::parse(
        std::ifstream(test::get_data_path("csv/json/" + entry.path().stem().string() + ".json")));
    auto actual = nlohmann::json::array();
    for (const std::string& name : table.names()) {
      for (std::size_t i = 0; i < table.text(name).size(); ++i) actual[i][name] = table.text(name)[i];
    }
    CHECK(actual == expected);
    CHECK(read_csv(entry.path()).names() == table.names());
    ++files;
  }
  CHECK(files == 11);
}

}  // namespace real_files_test
