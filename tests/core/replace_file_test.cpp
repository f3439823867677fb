#include "regress/core/replace_file.hpp"

#ifdef __unix__
#include <sys/resource.h>

#include <csignal>
#endif

#include "regress/plot/plot.hpp"
#include "regress/table/write_csv.hpp"
#include "support/catch.hpp"
#include "support/temporary_directory.hpp"

namespace replace_file_test {

using namespace regress;
using test::read_file;
namespace fs = std::filesystem;

void write_text(const fs::path& path, const std::string& text) { detail::replace_file({"test"}, path, text); }

TEST_CASE("an exception from the producer leaves the old file and no temporary one") {
  const test::TemporaryDirectory directory;
  const fs::path path = directory.path / "file";
  write_text(path, "old");
  const auto produce = [](detail::BlockWriter write) {
    write("new");
    throw Cancelled("stop");
  };
  CHECK_THROWS_AS(detail::replace_file({"test"}, path, produce), Cancelled);
  CHECK(read_file(path) == "old");
  CHECK(directory.count_entries() == 1);
}

TEST_CASE("a read-only file is not replaced") {
  const test::TemporaryDirectory directory;
  const fs::path path = directory.path / "file";
  write_text(path, "old");
  fs::permissions(path, fs::perms{0444});
  CHECK_ERROR(write_text(path, "new"), IoError, "Permission denied");
  CHECK(read_file(path) == "old");
}

#ifdef __unix__
/// The message of the `IoError` from `action`, while no file can exceed 100 bytes.
std::string run_with_full_disk(const auto& action) {
  rlimit old_limit{};
  REQUIRE(getrlimit(RLIMIT_FSIZE, &old_limit) == 0);
  const rlimit limit{100, old_limit.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &limit);
  std::string message;
  try {
    action();
  } catch (const IoError& error) {
    message = error.what();
  }
  setrlimit(RLIMIT_FSIZE, &old_limit);
  std::signal(SIGXFSZ, handler);
  return message;
}

TEST_CASE("write_csv and Plot::save leave the old file when the disk is full") {
  const test::TemporaryDirectory directory;
  const fs::path path = directory.path / "file";
  write_text(path, "old");
  const Vec x = Vec::LinSpaced(50'000, 0, 1);
  CHECK_THAT(run_with_full_disk([&] { write_csv(Table{{"x", x}}, path); }),
             test::contains("file\": File too large"));
  CHECK_THAT(run_with_full_disk([&] { Plot().hline(1).save(path); }),
             test::contains("file\": File too large"));
  CHECK(read_file(path) == "old");
  CHECK(directory.count_entries() == 1);
}

TEST_CASE("the owner, group and mode of a file are kept") {
  const test::TemporaryDirectory directory;
  const fs::path path = directory.path / "file";
  write_text(path, "old");
  const mode_t mode = GENERATE(0600U, 0664U);
  fs::permissions(path, fs::perms{mode});
  const bool is_root = geteuid() == 0;
  const uid_t owner = is_root ? 12345 : geteuid();
  const gid_t group = is_root ? 23456 : getegid();
  REQUIRE(chown(path.c_str(), owner, group) == 0);
  write_text(path, "new");
  struct stat status = {};
  REQUIRE(stat(path.c_str(), &status) == 0);
  CHECK(std::tuple(status.st_uid, status.st_gid, status.st_mode & 07777U) == std::tuple(owner, group, mode));
  CHECK(read_file(path) == "new");
}

TEST_CASE("symbolic links are followed, and a missing target is created") {
  const test::TemporaryDirectory directory;
  fs::create_directory(directory.path / "models");
  fs::create_symlink("1", directory.path / "models" / "current");
  fs::create_symlink("models/current", directory.path / "latest");
  for (const std::string text : {"first", "second"}) {
    write_text(directory.path / "latest", text);
    CHECK(fs::is_symlink(directory.path / "latest"));
    CHECK(read_file(directory.path / "models" / "1") == text);
  }
  fs::create_symlink("loop", directory.path / "loop");
  CHECK_ERROR(write_text(directory.path / "loop", "text"), IoError, "symbolic links");
}

TEST_CASE("a path that names a descriptor is written at that descriptor's offset") {
  const test::TemporaryDirectory directory;
  const fs::path log = directory.path / "log";
  const int descriptor = open(log.c_str(), O_WRONLY | O_CREAT | GENERATE(0, O_APPEND), 0600);
  fs::create_symlink(detail::concat("/dev/fd/", descriptor), directory.path / "stdout");
  CHECK(write(descriptor, "a", 1) == 1);
  write_text(directory.path / "stdout", "b");
  CHECK(write(descriptor, "c", 1) == 1);
  close(descriptor);
  CHECK(read_file(log) == "abc");
}
#endif

}  // namespace replace_file_test
