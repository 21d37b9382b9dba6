#include <mutex>
#include <numeric>
#include <set>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/data/readers.h"
#include "core/tensor/strided.h"

namespace gw {
namespace {

namespace fs = std::filesystem;

/// In alphabetical order, without what desktops and archivers leave behind.
std::vector<fs::path> visibleEntriesOf(const fs::path& folder) {
  std::vector<fs::path> entries;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename().string();
    if (!name.starts_with('.') && name != "__MACOSX") entries.push_back(entry.path());
  }
  std::ranges::sort(entries);
  return entries;
}

struct Listing {
  std::vector<fs::path> files;
  std::vector<std::string> labels;
  std::int64_t others = 0;

  void addImagesIn(const fs::path& folder) {
    for (const fs::path& file : visibleEntriesOf(folder)) {
      if (!isImageFile(file)) {
        ++others;
        continue;
      }
      files.push_back(file);
      labels.push_back(folder.filename().string());
    }
  }

  void addClassesIn(const fs::path& folder) {
    for (const fs::path& classFolder : visibleEntriesOf(folder)) {
      if (is_directory(classFolder)) addImagesIn(classFolder);
    }
  }
};

fs::path subfolderNamed(const fs::path& folder, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    for (const fs::path& entry : visibleEntriesOf(folder)) {
      if (lowerCase(entry.filename().string()) == name && is_directory(entry)) return entry;
    }
  }
  return {};
}

/// Decodes images as they are asked for, and keeps as many as there is room for.
class ImageFiles {
 public:
  ImageFiles(fs::path folder, std::vector<fs::path> files, const ImageShape& shape, ImageDecoder decode)
      : folder_(std::move(folder)),
        files_(std::move(files)),
        shape_(shape),
        decode_(std::move(decode)),
        kept_(files_.size()) {
    if (shape_.height > 0 && shape_.width > 0) return;
    const Shape first = decoded(0).shape();
    shape_.height = shape_.height == 0 ? first[0] : shape_.height;
    shape_.width = shape_.width == 0 ? first[1] : shape_.width;
  }

  const ImageShape& shape() const { return shape_; }

  Tensor at(std::int64_t index) {
    constexpr std::int64_t kMostKeptBytes = std::int64_t{512} << 20U;
    if (const std::lock_guard lock(mutex_); kept_[index].type() == ElementType::UInt8) return kept_[index];
    Tensor image = shape_.channelsLast ? decoded(index) : transposed(decoded(index), {2, 0, 1});
    const std::lock_guard lock(mutex_);
    if (keptBytes_ + image.count() <= kMostKeptBytes) {
      keptBytes_ += image.count();
      kept_[index] = image;
    }
    return image;
  }

 private:
  Tensor decoded(std::int64_t index) const {
    return explainFailure([&] { return files_[index].lexically_relative(folder_).string(); },
                          [&] { return decode_(files_[index], shape_); });
  }

  fs::path folder_;
  std::vector<fs::path> files_;
  ImageShape shape_;
  ImageDecoder decode_;
  std::mutex mutex_;
  std::vector<Tensor> kept_;
  std::int64_t keptBytes_ = 0;
};

}  // namespace

bool isImageFile(const fs::path& path) {
  static const std::set<std::string> kEndings{".bmp", ".gif", ".jpeg", ".jpg",  ".pbm", ".pgm",
                                              ".png", ".ppm", ".tif",  ".tiff", ".webp"};
  return kEndings.contains(lowerCase(path.extension().string()));
}

Dataset loadImageFolder(const DataSource& source, ImageShape shape, bool isForPrediction,
                        const ImageDecoder& decode) {
  const fs::path folder = absolute(source.path);
  Dataset data;
  Listing listing;
  // "train" may also be a class, beside "car" and "plane", but then it holds images itself.
  if (const fs::path training = subfolderNamed(folder, {"train", "training"}); !training.empty())
    listing.addClassesIn(training);
  const std::int64_t trainingCount = std::ssize(listing.files);
  if (trainingCount == 0) {
    listing.addClassesIn(folder);
  } else if (const fs::path test = subfolderNamed(folder, {"val", "valid", "validation", "test", "testing"});
             !test.empty()) {
    listing.addClassesIn(test);
    data.heldOut = std::ssize(listing.files) - trainingCount;
  }
  const bool hasClasses = !listing.files.empty();
  if (!hasClasses && isForPrediction) listing.addImagesIn(folder);
  if (listing.files.empty()) fail("it holds neither IDX files nor a folder of images for each class");
  const auto images = std::make_shared<ImageFiles>(folder, listing.files, shape, decode);
  shape = images->shape();
  Shape one = shape.sampleShape();
  one.insert(one.begin(), 1);
  data.inputs = {
      {"x", images->at(0).reshaped(one), 255, [images](std::int64_t index) { return images->at(index); }}};
  if (source.followsVersion1) {
    Ints all(listing.files.size());
    std::iota(all.begin(), all.end(), 0);
    data.inputs = {{"x", data.inputs.front().rows(all), 255}};
  }
  data.files = listing.files;
  data.targets = zeros(ElementType::Float32, {std::ssize(data.files), 0});
  if (hasClasses) numberLabels(data, listing.labels);
  data.notes.push_back(
      fmt::format("Images are resized to {}×{}, and scaled to lie from 0 to 1.", shape.width, shape.height));
  if (listing.others > 0)
    data.notes.push_back(fmt::format("Left out, not being images: {}.", formatCount(listing.others, "file")));
  return data;
}

}  // namespace gw
