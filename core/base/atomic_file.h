#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace gw {

/// Writes beside the target and renames on commit, so that the target is always whole: old or new.
class AtomicFile {
 public:
  /// Errors name `shownName` if there is one.
  explicit AtomicFile(const std::filesystem::path& target, const std::filesystem::path& shownName = {});
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::string_view bytes);
  std::int64_t size() const { return size_; }
  void commit();

 private:
  [[noreturn]] void failWithErrno() const;

  std::filesystem::path shownName_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;
  int descriptor_ = -1;
  std::int64_t size_ = 0;
};

void writeFileAtomically(const std::filesystem::path& target, std::string_view bytes);

/// A path next to `target` that names no file yet.
std::filesystem::path unusedPathBeside(const std::filesystem::path& target);

}  // namespace gw
