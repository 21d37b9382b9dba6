#include <map>
#include <memory>
#include <zlib.h>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/data/readers.h"

namespace gw {
namespace {

namespace fs = std::filesystem;

/// zlib reads files that are not gzipped as they are.
class IdxFile {
 public:
  explicit IdxFile(const fs::path& path) : file_(gzopen(path.c_str(), "rb"), gzclose) {}

  /// Nothing unless it starts like an IDX file.
  std::optional<std::pair<ElementType, int>> readTypeAndRank() {
    using enum ElementType;
    const std::map<char, ElementType> types{{8, UInt8},  {9, Int8},     {11, Int16},
                                            {12, Int32}, {13, Float32}, {14, Float64}};
    const std::string magic = read(4);
    if (magic.size() < 4 || magic[0] != 0 || magic[1] != 0 || !types.contains(magic[2]) || magic[3] < 1)
      return std::nullopt;
    return std::pair(types.at(magic[2]), int{magic[3]});
  }

  Tensor readArray(ElementType type, Shape shape) {
    const std::int64_t size = byteCount(type, shape);
    if (size > kMaxDatasetBytes) fail("it unpacks to more than {}, the limit", formatBytes(kMaxDatasetBytes));
    std::string bytes = read(size);
    if (std::ssize(bytes) < size) fail("it is truncated or damaged");
    const int width = bitsOf(type) / 8;
    for (auto element = bytes.begin(); width > 1 && element != bytes.end(); element += width)
      std::reverse(element, element + width);
    return Tensor::copyOf(type, std::move(shape), bytes);
  }

  /// Reading past the end is what checks a gzip file's checksum.
  void requireEnd() {
    int status = Z_OK;
    const bool hasMore = !read(1).empty();
    gzerror(file_.get(), &status);
    if (hasMore || status != Z_OK) fail("it is damaged, or longer than its header says");
  }

 private:
  /// In steps, since a stated size may be a lie.
  std::string read(std::size_t size) {
    std::string bytes;
    for (std::size_t got = 1; file_ && got > 0 && bytes.size() < size;) {
      const std::size_t before = bytes.size();
      bytes.resize(std::min(size, before + (1U << 20U)));
      got = gzfread(bytes.data() + before, 1, bytes.size() - before, file_.get());
      bytes.resize(before + got);
    }
    return bytes;
  }

  std::unique_ptr<gzFile_s, decltype(&gzclose)> file_;
};

std::vector<fs::path> idxFilesIn(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (lowerCase(entry.path().filename().string()).find("idx") != std::string::npos &&
        entry.is_regular_file())
      files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

/// "train-images-idx3-ubyte.gz" is of the set "train-" and of the kind "images".
fs::path findFile(const fs::path& folder, const std::string& set, const std::string& kind) {
  for (const fs::path& path : idxFilesIn(folder)) {
    if (lowerCase(path.filename().string()).starts_with(set + kind)) return path;
  }
  return {};
}

std::optional<std::string> setOf(const fs::path& path) {
  const std::string name = lowerCase(path.filename().string());
  const std::size_t end = std::min(name.find("images"), name.find("labels"));
  return end == std::string::npos ? std::nullopt : std::optional(name.substr(0, end));
}

std::pair<Tensor, Tensor> loadSet(const fs::path& folder, const std::string& set,
                                  std::vector<fs::path>& files) {
  const auto load = [&](const std::string& kind) {
    const fs::path path = findFile(folder, set, kind);
    if (path.empty()) fail("there is no IDX file '{}{}…' in its folder", set, kind);
    files.push_back(path);
    return explainFailure([&] { return path.filename().string(); }, [&] { return loadIdx(path); });
  };
  std::pair<Tensor, Tensor> both{load("images"), load("labels")};
  if (both.first.shape().front() != both.second.shape().front())
    fail("'{}' has {}, but {}", set, formatCount(both.first.shape().front(), "image"),
         formatCount(both.second.shape().front(), "label"));
  return both;
}

}  // namespace

fs::path idxImagesIn(const fs::path& folder) {
  fs::path found;
  for (const fs::path& path : idxFilesIn(folder)) {
    const std::optional<std::string> set = setOf(path);
    if (set && (found.empty() || set->find("train") != std::string::npos) && isIdxFile(path)) found = path;
  }
  return found;
}

bool isIdxFile(const fs::path& path) {
  return is_regular_file(path) && IdxFile(path).readTypeAndRank();
}

Tensor loadIdx(const fs::path& path) {
  IdxFile file(path);
  const auto header = file.readTypeAndRank();
  if (!header) fail("it is not an IDX file");
  const Tensor sizes = file.readArray(ElementType::Int32, {header->second});
  Tensor array = file.readArray(header->first,
                                {sizes.values<std::int32_t>().begin(), sizes.values<std::int32_t>().end()});
  file.requireEnd();
  return array;
}

Dataset loadIdxDataset(const fs::path& path) {
  const fs::path folder = absolute(path).parent_path();
  const std::optional<std::string> set = setOf(path);
  if (!set) fail("IDX files must be named alike, with 'images' in one and 'labels' in the other");
  Dataset data;
  auto [images, labels] = loadSet(folder, *set, data.files);
  const std::size_t word = set->find("train");
  for (const char* name : {"t10k", "test"}) {
    const std::string testSet = word == std::string::npos ? "" : std::string(*set).replace(word, 5, name);
    if (testSet.empty() || data.heldOut > 0 || findFile(folder, testSet, "images").empty()) continue;
    const auto [testImages, testLabels] = loadSet(folder, testSet, data.files);
    images = concatenated(images, testImages);
    labels = concatenated(labels, testLabels);
    data.heldOut = testLabels.shape().front();
  }
  const bool isBytes = images.type() == ElementType::UInt8;
  if (isBytes) data.notes.emplace_back("Pixels are scaled to lie from 0 to 1.");
  data.inputs = {{"x", images, isBytes ? 255.0F : 1}};
  data.targets = labels;
  if (folder.filename() == "fashion-mnist")
    data.classNames = {"T-shirt", "Trouser", "Pullover", "Dress", "Coat",
                       "Sandal",  "Shirt",   "Sneaker",  "Bag",   "Ankle boot"};
  return data;
}

}  // namespace gw
