#include "core/onnx/external_data.h"

#include <algorithm>
#include <mutex>
#include <optional>

#include "core/base/checked_math.h"
#include "core/base/text.h"
#include "core/onnx/model_file.h"

namespace gw {
namespace {

namespace fs = std::filesystem;

// Smaller tensors are often shapes or axes, which ONNX's own tools must be able to read from the model file.
constexpr std::int64_t kSmallestExternalBytes = 1024;
constexpr std::int64_t kAlignment = 64;
constexpr std::int64_t kPageBytes = 4096;
constexpr std::int64_t kPageAlignedFromBytes = 1 << 20;

bool isInside(const fs::path& file, const fs::path& folder) {
  const fs::path relative = file.lexically_relative(folder);
  return !relative.empty() && *relative.begin() != "..";
}

std::mutex allowedFoldersMutex;
std::vector<fs::path> allowedFolders;

/// Hugging Face keeps links in CACHE/models--NAME/snapshots, and the files in CACHE/models--NAME/blobs or
/// CACHE/blobs.
bool isInCacheOf(const fs::path& model, const fs::path& file) {
  for (fs::path store = file.parent_path(); store.has_relative_path(); store = store.parent_path()) {
    if (store.filename() != "blobs") continue;
    const fs::path owner = store.parent_path();
    const fs::path cache = owner.filename().string().starts_with("models--") ? owner.parent_path() : owner;
    if (is_symlink(model) && isInside(fs::canonical(model), cache) &&
        isInside(fs::canonical(model.parent_path()), cache))
      return true;
  }
  return false;
}

bool mayRead(const fs::path& model, const fs::path& file) {
  const auto holdsIt = [&](const fs::path& folder) { return isInside(file, folder); };
  const std::lock_guard lock(allowedFoldersMutex);
  return holdsIt(fs::canonical(model.parent_path())) || holdsIt(fs::canonical(model).parent_path()) ||
         isInCacheOf(model, file) || std::ranges::any_of(allowedFolders, holdsIt);
}

const std::string* entryOf(const onnx::TensorProto& proto, std::string_view key) {
  for (const auto& entry : proto.external_data()) {
    if (entry.key() == key) return &entry.value();
  }
  return nullptr;
}

std::optional<std::int64_t> sizeEntryOf(const onnx::TensorProto& proto, std::string_view key) {
  const std::string* text = entryOf(proto, key);
  if (!text) return std::nullopt;
  const std::optional<std::int64_t> size = parseInteger(*text);
  if (!size || *size < 0) fail("its external data has the invalid {} '{}'", key, *text);
  return size;
}

onnx::StringStringEntryProto* addEntry(onnx::TensorProto& proto, const char* key, const std::string& value) {
  onnx::StringStringEntryProto* entry = proto.add_external_data();
  entry->set_key(key);
  entry->set_value(value);
  return entry;
}

}  // namespace

void allowDataFolder(const fs::path& folder) {
  std::error_code error;
  const fs::path resolved = fs::canonical(folder, error);
  if (error) fail("{}: {}", folder.string(), error.message());
  const std::lock_guard lock(allowedFoldersMutex);
  allowedFolders.push_back(resolved);
}

std::shared_ptr<const MappedFile> ExternalDataReader::open(const std::string& location) {
  if (const auto known = files_.find(location); known != files_.end()) return known->second;
  if (modelPath_.empty())
    fail("needs the data file '{}', but the model was not read from a folder", location);
  if (fs::path(location).is_absolute() || !isInside(fs::path(location).lexically_normal(), "."))
    fail("its data file '{}' lies outside the model's folder", location);
  std::error_code error;
  const fs::path file = fs::canonical(modelPath_.parent_path() / location, error);
  if (error) fail("its data file '{}' is missing; it belongs in the model's folder", location);
  if (!mayRead(modelPath_, file)) {
    fail(
        "its data file '{}' is a link to {}, outside the model's folder; if you trust it, name that folder "
        "with --allow-folder, or under File > Allow Data Folder",
        location, file.string());
  }
  auto mapped = explainFailure([&] { return fmt::format("its data file '{}'", location); },
                               [&] {
                                 auto opened = std::make_shared<const MappedFile>(file);
                                 requireDownloaded(opened->bytes());
                                 return opened;
                               });
  return files_[location] = std::move(mapped);
}

Tensor ExternalDataReader::read(const onnx::TensorProto& proto) {
  const std::string* location = entryOf(proto, "location");
  if (!location || location->empty()) fail("its external data names no file");
  const std::shared_ptr<const MappedFile> file = open(*location);
  const auto type = static_cast<ElementType>(proto.data_type());
  if (type == ElementType::String) fail("strings cannot be stored as external data");
  Shape shape(proto.dims().begin(), proto.dims().end());

  const std::int64_t fileSize = std::ssize(file->bytes());
  const std::int64_t offset = sizeEntryOf(proto, "offset").value_or(0);
  const std::int64_t implied =
      bitsOf(type) > 0 ? byteCount(type, shape) : std::max<std::int64_t>(fileSize - offset, 0);
  // Some writers give 0 for a length that they leave open.
  const std::int64_t length =
      sizeEntryOf(proto, "length").value_or(0) > 0 ? *sizeEntryOf(proto, "length") : implied;
  if (checkedAdd(offset, length) > fileSize) {
    fail("its data file '{}' is truncated: it has {}, and this tensor ends at {}", *location,
         formatCount(fileSize, "byte"), formatCount(offset + length));
  }
  const std::string_view bytes = file->bytes().substr(offset, length);
  const bool aligned = offset % std::max(bitsOf(type) / 8, 1) == 0;
  return aligned ? Tensor(type, std::move(shape), file, bytes)
                 : Tensor::copyOf(type, std::move(shape), bytes);
}

std::vector<std::shared_ptr<const MappedFile>> ExternalDataReader::files() const {
  std::vector<std::shared_ptr<const MappedFile>> all;
  all.reserve(files_.size());
  for (const auto& entry : files_) all.push_back(entry.second);
  return all;
}

bool ExternalDataWriter::takes(const StoredTensor& stored) const {
  using Storage = StoredTensor::Storage;
  if (policy_ == Policy::EmbedAll || stored.storage == Storage::Typed) return false;
  if (stored.storage == Storage::External) return true;
  return std::ssize(stored.tensor.bytes()) >= kSmallestExternalBytes &&
         (stored.storage == Storage::New || policy_ == Policy::MoveOut);
}

void ExternalDataWriter::place(const Tensor& tensor, onnx::TensorProto& proto) {
  const std::int64_t length = std::ssize(tensor.bytes());
  const std::int64_t alignment = length >= kPageAlignedFromBytes ? kPageBytes : kAlignment;
  const std::int64_t offset = ceilDivide(size_, alignment) * alignment;
  size_ = offset + length;
  proto.set_data_location(onnx::TensorProto::EXTERNAL);
  entries_.push_back({tensor, offset, addEntry(proto, "location", {})});
  addEntry(proto, "offset", std::to_string(offset));
  addEntry(proto, "length", std::to_string(length));
}

void ExternalDataWriter::setLocation(const std::string& fileName) {
  for (const Entry& entry : entries_) entry.location->set_value(fileName);
}

void ExternalDataWriter::write(AtomicFile file, const Progress& progress) const {
  for (const Entry& entry : entries_) {
    progress.report(static_cast<double>(entry.offset) / static_cast<double>(size_ + 1));
    file.write(std::string(entry.offset - file.size(), '\0'));
    file.write(entry.tensor.bytes());
  }
  file.commit();
}

}  // namespace gw
