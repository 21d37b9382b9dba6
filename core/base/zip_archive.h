#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct zip;
struct zip_source;

namespace gw {

/// A zip archive in memory. Entries that are not replaced are saved with their bytes as they were.
class ZipArchive {
 public:
  struct Entry {
    std::string name;
    /// Unpacked, as the archive states it.
    std::uint64_t size;
    std::uint64_t index;
  };
  enum class Method : std::uint8_t { Store, Deflate };

  /// An empty one.
  ZipArchive();
  /// The content must outlive it, and is never changed. Throws that it is not `expected` if it is no archive.
  explicit ZipArchive(std::string_view content, std::string_view expected = "a zip archive");

  std::vector<Entry> entries() const;
  std::string read(const Entry& entry) const;
  void put(const std::string& name, std::string content, Method method);
  void saveAs(const std::filesystem::path& path) &&;

 private:
  ZipArchive(std::string_view content, int flags);

  std::uint64_t packedBytes_;
  std::deque<std::string> added_;
  std::unique_ptr<zip_source, void (*)(zip_source*)> source_;
  std::unique_ptr<zip, void (*)(zip*)> archive_;
};

}  // namespace gw
