#pragma once

#include <filesystem>
#include <random>
#include <string>
#include <string_view>
#include <system_error>

#if defined(__unix__) || defined(__APPLE__)
#include "regress/core/posix_file.hpp"
#else
#include "regress/core/portable_file.hpp"
#endif

#include "regress/core/error.hpp"
#include "regress/core/function_ref.hpp"

// Everything in the library that writes to a path calls `replace_file`.
namespace regress::detail {

/// Consumes the next block of a file's content.
using BlockWriter = FunctionRef<void(std::string_view)>;

/// Follows symbolic links, whether or not their target exists, up to a name of an open file descriptor.
inline std::filesystem::path resolve_symlinks(std::filesystem::path path) {
  constexpr int max_link_count = 40;
  for (int count = 0; !OutputFile::find_descriptor(path) && is_symlink(path); ++count) {
    if (count == max_link_count)
      throw std::system_error(make_error_code(std::errc::too_many_symbolic_link_levels));
    path = path.parent_path() / read_symlink(path);
  }
  return path;
}

inline void write_and_rename(const std::filesystem::path& target,
                             FunctionRef<void(OutputFile&)> write_content) {
  std::random_device random;
  const std::filesystem::path temporary =
      target.parent_path() / concat(".regress-", random(), '-', random(), ".tmp");
  OutputFile file = OutputFile::create_replacement(temporary, target);
  try {
    file.copy_access_rights(target);
    write_content(file);
    file.sync_and_close();
    rename(temporary, target);
  } catch (...) {
    file = {};
    std::error_code ignored;
    remove(temporary, ignored);
    throw;
  }
  OutputFile::sync_directory(absolute(target).parent_path());
}

/// Writes the blocks that `produce_content` gives to a new file, and renames it to `path`. After any failure
/// or crash, `path` holds the complete old content or the complete new content.
///
/// Symbolic links are followed, access rights are kept, and a read-only file is an error. A pipe, a device,
/// or a descriptor such as /dev/stdout is written in place.
inline void replace_file(ErrorContext context, const std::filesystem::path& path,
                         FunctionRef<void(BlockWriter)> produce_content) {
  namespace fs = std::filesystem;
  const auto write_content = [&](OutputFile& file) {
    produce_content([&](std::string_view block) { file.write(block); });
  };
  try {
    const fs::path target = resolve_symlinks(path);
    const fs::file_status status = fs::status(target);
    if (OutputFile::find_descriptor(target) || (exists(status) && !is_regular_file(status))) {
      OutputFile file = OutputFile::open_in_place(target);
      write_content(file);
      return;
    }
    // Renaming ignores the file's own permissions, and so does root.
    constexpr auto write_permissions =
        fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
    if (exists(status) && (status.permissions() & write_permissions) == fs::perms::none)
      throw std::system_error(make_error_code(std::errc::permission_denied));
    write_and_rename(target, write_content);
  } catch (const std::system_error& error) {
    const std::u8string name = path.u8string();
    fail<IoError>(context, "cannot write \"", std::string(name.begin(), name.end()),
                  "\": ", error.code().message());
  }
}

inline void replace_file(ErrorContext context, const std::filesystem::path& path,
                         const std::string& content) {
  replace_file(context, path, [&](BlockWriter write) { write(content); });
}

}  // namespace regress::detail
