#include "core/tensor/npz.h"

#include "core/base/error.h"
#include "core/base/mapped_file.h"
#include "core/base/text.h"
#include "core/base/zip_archive.h"

namespace gw {

NamedTensors parseNpz(std::string_view content) {
  if (content.starts_with("\x93NUMPY"))
    fail("is a single .npy array; save it with numpy.savez under its input's name");
  const ZipArchive archive(content, "an .npz archive");
  NamedTensors tensors;
  std::uint64_t allowed = kMaxNpzBytes;
  for (const ZipArchive::Entry& entry : archive.entries()) {
    const std::string_view file = entry.name;
    if (!file.ends_with(".npy") || file.starts_with("__MACOSX/")) continue;
    if (entry.size > allowed) fail("unpacks to more than {}, the limit", formatBytes(kMaxNpzBytes));
    allowed -= entry.size;
    const std::string name(file.substr(0, file.size() - 4));
    tensors[name] = explainFailure([&] { return fmt::format("array '{}'", name); },
                                   [&] {
                                     const auto bytes =
                                         std::make_shared<const std::string>(archive.read(entry));
                                     return parseNpy(*bytes, bytes);
                                   });
  }
  return tensors;
}

NamedTensors loadNpz(const std::filesystem::path& path) {
  return explainFailure([&] { return path.string(); }, [&] { return parseNpz(MappedFile(path).bytes()); });
}

void saveNpz(const NamedTensors& tensors, const std::filesystem::path& path) {
  if (tensors.empty()) fail("cannot write {}: there are no arrays", path.string());
  ZipArchive archive;
  for (const auto& [name, tensor] : tensors)
    archive.put(name + ".npy", formatNpy(tensor), ZipArchive::Method::Store);
  std::move(archive).saveAs(path);
}

}  // namespace gw
