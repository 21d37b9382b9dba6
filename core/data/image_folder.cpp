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

  void addClassesIn(const fs::path& folder) {
    const std::set<std::string> endings{".bmp", ".gif", ".jpeg", ".jpg",  ".pbm", ".pgm",
                                        ".png", ".ppm", ".tif",  ".tiff", ".webp"};
    for (const fs::path& classFolder : visibleEntriesOf(folder)) {
      if (!is_directory(classFolder)) continue;
      for (const fs::path& file : visibleEntriesOf(classFolder)) {
        if (!endings.contains(lowerCase(file.extension().string()))) {
          ++others;
          continue;
        }
        files.push_back(file);
        labels.push_back(classFolder.filename().string());
      }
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

}  // namespace

Dataset loadImageFolder(const fs::path& folder, ImageShape shape, const ImageDecoder& decode,
                        const Progress& progress) {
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
  if (listing.files.empty()) fail("it holds neither IDX files nor a folder of images for each class");
  const auto read = [&](const fs::path& file) {
    return explainFailure([&] { return file.lexically_relative(folder).string(); },
                          [&] { return decode(file, shape); });
  };
  if (shape.height == 0 || shape.width == 0) {
    const Shape first = read(listing.files.front()).shape();
    shape.height = shape.height == 0 ? first[0] : shape.height;
    shape.width = shape.width == 0 ? first[1] : shape.width;
  }
  Shape all = shape.sampleShape();
  all.insert(all.begin(), std::ssize(listing.files));
  if (elementCount(all) > kMaxDatasetBytes)
    fail("its images take more than {}, the limit", formatBytes(kMaxDatasetBytes));
  const Tensor pixels = Tensor::allocate(ElementType::UInt8, all);
  for (std::int64_t index = 0; index < all.front(); ++index) {
    progress.report(static_cast<double>(index) / static_cast<double>(all.front()));
    const Tensor image = read(listing.files[index]);
    copyElements(shape.channelsLast ? image : transposed(image, {2, 0, 1}), 0, pixels, index * image.count(),
                 image.count());
  }
  data.inputs = {{"x", pixels, 255}};
  data.files = listing.files;
  numberLabels(data, listing.labels);
  data.notes.push_back(
      fmt::format("Images are resized to {}×{}, and scaled to lie from 0 to 1.", shape.width, shape.height));
  if (listing.others > 0)
    data.notes.push_back(fmt::format("Left out, not being images: {}.", formatCount(listing.others, "file")));
  return data;
}

}  // namespace gw
