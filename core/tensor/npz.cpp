#include "core/tensor/npz.h"

#include "core/base/error.h"
#include "core/base/mapped_file.h"
#include "core/base/text.h"
#include "core/base/zip_archive.h"

namespace gw {

NamedTensors parseNpz(std::string_view content, const ArrayFilter& isNeeded) {
  requireDownloaded(content);
  if (content.starts_with("\x93NUMPY"))
    fail("is a single .npy array; save it with numpy.savez under its input's name");
  const ZipArchive archive(content, "an .npz archive");
  std::vector<ZipArchive::Entry> arrays = archive.entries();
  std::erase_if(arrays, [](const ZipArchive::Entry& entry) {
    return !entry.name.ends_with(".npy") || entry.name.starts_with("__MACOSX/");
  });
  std::uint64_t allowed = kMaxNpzBytes;
  for (const ZipArchive::Entry& entry : arrays) {
    if (entry.size > allowed) fail("unpacks to more than {}, the limit", formatBytes(kMaxNpzBytes));
    allowed -= entry.size;
  }
  NamedTensors tensors;
  for (const ZipArchive::Entry& entry : arrays) {
    const std::string name = entry.name.substr(0, entry.name.size() - 4);
    try {
      const auto bytes = std::make_shared<const std::string>(archive.read(entry));
      tensors.emplace(name, parseNpy(*bytes, bytes));
    } catch (const Error& error) {
      if (!isNeeded || isNeeded(name) || arrays.size() == 1)
        throw error.within(fmt::format("array '{}'", name));
    }
  }
  return tensors;
}

NamedTensors loadNpz(const std::filesystem::path& path, const ArrayFilter& isNeeded) {
  return explainFailure([&] { return path.string(); },
                        [&] { return parseNpz(MappedFile(path).bytes(), isNeeded); });
}

void saveNpz(const NamedTensors& tensors, const std::filesystem::path& path) {
  if (tensors.empty()) fail("cannot write {}: there are no arrays", path.string());
  ZipArchive archive;
  for (const auto& [name, tensor] : tensors)
    archive.put(name + ".npy", formatNpy(tensor), ZipArchive::Method::Store);
  std::move(archive).saveAs(path);
}

}  // namespace gw
