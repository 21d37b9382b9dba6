#include "core/base/zip_archive.h"

#include <algorithm>

#include <zip.h>

#include "core/base/atomic_file.h"
#include "core/base/error.h"
#include "core/base/huge_pages.h"

namespace gw {
namespace {

constexpr std::size_t kStep = std::size_t{1} << 20U;
/// Deflate packs nothing tighter.
constexpr std::uint64_t kBestRatio = 1032;

}  // namespace

ZipArchive::ZipArchive(std::string_view content, int flags)
    : packedBytes_(content.size()),
      source_(zip_source_buffer_create(content.data(), content.size(), 0, nullptr), zip_source_free),
      archive_(zip_open_from_source(source_.get(), flags, nullptr), zip_discard) {
  if (archive_) zip_source_keep(source_.get());
}

ZipArchive::ZipArchive() : ZipArchive({}, ZIP_TRUNCATE) {
  if (!archive_) throw std::bad_alloc();
}

ZipArchive::ZipArchive(std::string_view content, std::string_view expected) : ZipArchive(content, 0) {
  if (!archive_ || content.empty()) fail("is not {}, or is truncated", expected);
}

std::vector<ZipArchive::Entry> ZipArchive::entries() const {
  std::vector<Entry> found;
  for (zip_int64_t index = 0; index < zip_get_num_entries(archive_.get(), 0); ++index) {
    zip_stat_t entry;
    if (zip_stat_index(archive_.get(), index, 0, &entry) != 0) fail("is damaged");
    found.push_back({entry.name, entry.size, entry.index});
  }
  return found;
}

std::string ZipArchive::read(const Entry& entry) const {
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(
      zip_fopen_index(archive_.get(), entry.index, 0), zip_fclose);
  // In steps, since the stated size may be a lie; and one read past the end, which checks the checksum.
  std::string content;
  content.reserve(std::min<std::uint64_t>({entry.size + 1, packedBytes_ * kBestRatio, kStep << 10U}));
  preferHugePages(content.data(), content.capacity());
  for (zip_int64_t got = 1; got > 0;) {
    const std::size_t size = content.size();
    content.resize(size + std::min<std::size_t>(kStep, entry.size - size + 1));
    got = file ? zip_fread(file.get(), content.data() + size, content.size() - size) : -1;
    if (got < 0 || size + got > entry.size) fail("is damaged");
    content.resize(size + got);
  }
  return content;
}

void ZipArchive::put(const std::string& name, std::string content, Method method) {
  const std::string& kept = added_.emplace_back(std::move(content));
  zip_source_t* source = zip_source_buffer(archive_.get(), kept.data(), kept.size(), 0);
  const zip_int64_t index = zip_file_add(archive_.get(), name.c_str(), source, ZIP_FL_OVERWRITE);
  if (index < 0) zip_source_free(source);
  if (index < 0 || zip_set_file_compression(archive_.get(), index,
                                            method == Method::Store ? ZIP_CM_STORE : ZIP_CM_DEFLATE, 0) != 0)
    fail("{} cannot be put into an archive", name);
}

void ZipArchive::saveAs(const std::filesystem::path& path) && {
  const auto require = [&](bool worked) {
    if (!worked) fail("cannot write {}: the archive could not be built", path.string());
  };
  require(zip_close(archive_.release()) == 0 && zip_source_open(source_.get()) == 0);
  AtomicFile file(path);
  std::string chunk(kStep, '\0');
  for (zip_int64_t got = 1; got > 0;) {
    got = zip_source_read(source_.get(), chunk.data(), chunk.size());
    require(got >= 0);
    file.write(std::string_view(chunk).substr(0, got));
  }
  file.commit();
}

}  // namespace gw
