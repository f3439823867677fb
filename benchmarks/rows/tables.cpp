#include <regress/csv.hpp>

#include "harness/case.hpp"

namespace {

/// The numbers of each numeric column, or the length of each cell of a text column.
bench::Mat summarize(const regress::Table& table) {
  regress::Table summary = table;
  for (const std::string& name : table.text_names()) {
    std::vector<std::size_t> lengths;
    for (const std::string& cell : table.text(name)) lengths.push_back(cell.size());
    summary.set(name, lengths);
  }
  return summary.matrix();
}

bench::Mat read_csv(bench::Case& problem) {
  return summarize(problem.time([&] { return regress::read_csv(problem.file("table.csv")); }));
}

bench::Mat time_writing(bench::Case& problem,
                        void (*write)(const regress::Table&, const std::filesystem::path&)) {
  // Computed numbers have no spelling from a file, which would be cheaper to write.
  regress::Table table = regress::read_csv(problem.file("table.csv"));
  for (const std::string& name : table.numeric_names()) table.set(name, table.vector(name));
  return summarize(regress::read_csv(problem.time([&] {
    write(table, problem.file("output.csv"));
    return problem.file("output.csv");
  })));
}

bench::Mat write_csv(bench::Case& problem) {
  return time_writing(problem, [](const regress::Table& table, const std::filesystem::path& path) {
    std::ofstream stream(path, std::ios::binary);
    regress::write_csv(table, stream);
  });
}

bench::Mat sync_csv(bench::Case& problem) { return time_writing(problem, regress::write_csv); }

}  // namespace

int main(int argc, char** argv) {
  return bench::run(argc, argv, {{"read_csv", read_csv}, {"write_csv", write_csv}, {"sync_csv", sync_csv}});
}
