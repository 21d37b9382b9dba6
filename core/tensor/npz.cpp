#include "core/tensor/npz.h"

#include <deque>

#include <zip.h>

#include "core/base/atomic_file.h"
#include "core/base/error.h"
#include "core/base/mapped_file.h"
#include "core/base/text.h"

namespace gw {
namespace {

using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;
using Source = std::unique_ptr<zip_source_t, decltype(&zip_source_free)>;

/// Null if the source holds no archive. The source stays the caller's.
Archive openArchive(const Source& source, int flags) {
  Archive archive(zip_open_from_source(source.get(), flags, nullptr), zip_discard);
  if (archive) zip_source_keep(source.get());
  return archive;
}

std::string readEntry(zip_t* archive, const zip_stat_t& entry) {
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(zip_fopen_index(archive, entry.index, 0),
                                                                zip_fclose);
  // In steps, since the stated size may be a lie; and one read past the end, which checks the checksum.
  constexpr std::size_t kStep = std::size_t{1} << 20U;
  std::string content;
  for (zip_int64_t read = 1; read > 0;) {
    const std::size_t size = content.size();
    content.resize(size + std::min<std::size_t>(kStep, entry.size - size + 1));
    read = file ? zip_fread(file.get(), content.data() + size, content.size() - size) : -1;
    if (read < 0 || size + read > entry.size) fail("is damaged");
    content.resize(size + read);
  }
  return content;
}

NamedTensors parseNpz(std::string_view content) {
  if (content.starts_with("\x93NUMPY"))
    fail("is a single .npy array; save it with numpy.savez under its input's name");
  const Source source(zip_source_buffer_create(content.data(), content.size(), 0, nullptr), zip_source_free);
  const Archive archive = openArchive(source, ZIP_RDONLY);
  if (!archive || content.empty()) fail("is not an .npz archive, or is truncated");
  NamedTensors tensors;
  std::uint64_t allowed = kMaxNpzBytes;
  for (zip_int64_t index = 0; index < zip_get_num_entries(archive.get(), 0); ++index) {
    zip_stat_t entry;
    if (zip_stat_index(archive.get(), index, 0, &entry) != 0) fail("is damaged");
    const std::string_view file = entry.name;
    if (!file.ends_with(".npy") || file.starts_with("__MACOSX/")) continue;
    if (entry.size > allowed) fail("unpacks to more than {}, the limit", formatBytes(kMaxNpzBytes));
    allowed -= entry.size;
    const std::string name(file.substr(0, file.size() - 4));
    tensors[name] = explainFailure([&] { return fmt::format("array '{}'", name); },
                                   [&] { return parseNpy(readEntry(archive.get(), entry)); });
  }
  return tensors;
}

}  // namespace

NamedTensors loadNpz(const std::filesystem::path& path) {
  return explainFailure([&] { return path.string(); }, [&] { return parseNpz(MappedFile(path).bytes()); });
}

void saveNpz(const NamedTensors& tensors, const std::filesystem::path& path) {
  const auto require = [&](bool worked) {
    if (!worked) fail("cannot write {}: the archive could not be built", path.string());
  };
  if (tensors.empty()) fail("cannot write {}: there are no arrays", path.string());
  const Source memory(zip_source_buffer_create(nullptr, 0, 0, nullptr), zip_source_free);
  std::deque<std::string> contents;
  Archive archive = openArchive(memory, ZIP_TRUNCATE);
  require(archive != nullptr);
  for (const auto& [name, tensor] : tensors) {
    const std::string& content = contents.emplace_back(formatNpy(tensor));
    const zip_int64_t index =
        zip_file_add(archive.get(), (name + ".npy").c_str(),
                     zip_source_buffer(archive.get(), content.data(), content.size(), 0), 0);
    require(index >= 0 && zip_set_file_compression(archive.get(), index, ZIP_CM_STORE, 0) == 0);
  }
  require(zip_close(archive.release()) == 0 && zip_source_open(memory.get()) == 0);

  AtomicFile file(path);
  std::string chunk(std::size_t{1} << 20U, '\0');
  for (zip_int64_t read = 1; read > 0;) {
    read = zip_source_read(memory.get(), chunk.data(), chunk.size());
    require(read >= 0);
    file.write(std::string_view(chunk).substr(0, read));
  }
  file.commit();
}

}  // namespace gw
