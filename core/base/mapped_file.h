#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string_view>

namespace gw {

/// A read-only view of a file; pages are read when first touched.
class MappedFile {
 public:
  /// Errors give the cause without the file's name.
  explicit MappedFile(const std::filesystem::path& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view bytes() const { return {static_cast<const char*>(address_), size_}; }
  const std::filesystem::path& path() const { return path_; }

  /// Whether the file was rewritten in place, which changes these bytes too. Replacing it by rename does not.
  bool wasOverwritten() const;

 private:
  std::filesystem::path path_;
  void* address_ = nullptr;
  std::size_t size_ = 0;
  std::uint64_t inode_ = 0;
  std::int64_t modifiedNanoseconds_ = 0;
};

}  // namespace gw
