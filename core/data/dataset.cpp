#include "core/data/dataset.h"

#include <map>
#include <zlib.h>

#include "core/base/error.h"
#include "core/base/mapped_file.h"
#include "core/base/text.h"
#include "core/data/readers.h"
#include "core/tensor/npz.h"
#include "core/tensor/strided.h"

namespace gw {
namespace {

/// Takes the array of that name, in any letter case, out of the others.
std::optional<Tensor> takeArray(NamedTensors& arrays, const std::string& name) {
  auto found = arrays.find(name);
  if (found == arrays.end())
    found = std::ranges::find(arrays, name, [](const auto& entry) { return lowerCase(entry.first); });
  return found == arrays.end() ? std::nullopt : std::optional(arrays.extract(found).mapped());
}

bool isNamedAsData(const std::string& name) {
  return std::ranges::count(std::array{"x", "y", "x_train", "y_train", "x_test", "y_test"}, lowerCase(name)) >
         0;
}

Dataset fromArrays(NamedTensors arrays) {
  const std::string names = join(arrays, ", ", [](const auto& entry) { return entry.first; });
  for (const auto& [name, array] : arrays) {
    if (array.rank() == 0 && isNamedAsData(name))
      fail("'{}' is a single number, but must have an axis of samples", name);
  }
  Dataset data;
  if (std::optional<Tensor> targets = takeArray(arrays, "y")) {
    data.targets = std::move(*targets);
    const auto hasSamples = [&](const auto& entry) {
      return entry.second.rank() > 0 && entry.second.shape().front() == data.size() &&
             isNumeric(entry.second.type());
    };
    const bool hasAny = std::ranges::any_of(arrays, hasSamples);
    for (const auto& entry : arrays) {
      if (hasSamples(entry) || isNamedAsData(entry.first) || (!hasAny && entry.second.rank() > 0)) {
        data.inputs.push_back({entry.first, entry.second});
      } else {
        data.notes.push_back(
            fmt::format("The array '{}' is left out, since it has no numbers for each sample.", entry.first));
      }
    }
  } else {
    // As Keras saves its data sets.
    const std::optional<Tensor> x = takeArray(arrays, "x_train");
    const std::optional<Tensor> y = takeArray(arrays, "y_train");
    const std::optional<Tensor> testX = takeArray(arrays, "x_test");
    const std::optional<Tensor> testY = takeArray(arrays, "y_test");
    if (!x || !y) fail("there is no array 'y' with the targets; it has: {}", names);
    const bool hasTest = testX && testY && testX->shape().front() == testY->shape().front();
    data.inputs = {{"x", hasTest ? concatenated(*x, *testX) : *x}};
    data.targets = hasTest ? concatenated(*y, *testY) : *y;
    data.heldOut = hasTest ? testY->shape().front() : 0;
  }
  if (data.inputs.empty()) fail("it has no array besides 'y'");
  if (data.targets.type() == ElementType::String) {
    const Tensor labels = data.targets;
    numberLabels(data, {labels.values<std::string>().begin(), labels.values<std::string>().end()});
    data.targets = data.targets.reshaped(labels.shape());
  }
  return data;
}

Dataset read(const DataSource& source, const SampleShapes& wanted, const ImageDecoder& decodeImage,
             const Progress& progress) {
  if (is_directory(source.path)) {
    const std::filesystem::path images = idxImagesIn(source.path);
    if (!images.empty()) return loadIdxDataset(images);
    return loadImageFolder(source.path, ImageShape::of(wanted.input).value_or(ImageShape{3, 32, 32}),
                           decodeImage, progress);
  }
  if (isIdxFile(source.path)) return loadIdxDataset(source.path);
  const MappedFile file(source.path);
  requireDownloaded(file.bytes());
  if (file.bytes().starts_with("PK\3\4") || file.bytes().starts_with("\x93NUMPY"))
    return fromArrays(parseNpz(file.bytes(), isNamedAsData));
  return parseTableDataset(file.bytes(), source.target, progress);
}

}  // namespace

std::uint64_t Dataset::fingerprint() const {
  uLong sum = 0;
  const auto add = [&](const Tensor& array) {
    sum = crc32_z(sum, static_cast<const Bytef*>(array.data()), array.bytes().size());
  };
  for (const Input& input : inputs) add(input.values);
  add(targets);
  return sum | (static_cast<std::uint64_t>(size()) << 32U);
}

Shape sampleShapeOf(const Tensor& array) {
  return {array.shape().begin() + 1, array.shape().end()};
}

Tensor concatenated(const Tensor& first, const Tensor& second) {
  if (sampleShapeOf(first) != sampleShapeOf(second) || first.type() != second.type()) {
    fail("the training set is {} {}, but the test set is {} {}", nameOf(first.type()),
         formatShape(first.shape()), nameOf(second.type()), formatShape(second.shape()));
  }
  Shape shape = first.shape();
  shape.front() += second.shape().front();
  Tensor both = Tensor::allocate(first.type(), std::move(shape));
  copyElements(first, 0, both, 0, first.count());
  copyElements(second, 0, both, first.count(), second.count());
  return both;
}

void numberLabels(Dataset& data, const std::vector<std::string>& labels) {
  // People type "Yes" and "yes" for the same class. The first spelling names it.
  std::map<std::string, std::pair<std::string, std::int64_t>> classes;
  for (const std::string& label : labels) classes.try_emplace(lowerCase(label), label, 0);
  for (auto& entry : classes) {
    entry.second.second = std::ssize(data.classNames);
    data.classNames.push_back(entry.second.first);
  }
  data.targets = Tensor::allocate(ElementType::Int64, {std::ssize(labels)});
  std::ranges::transform(labels, data.targets.writable<std::int64_t>().begin(),
                         [&](const std::string& label) { return classes.at(lowerCase(label)).second; });
}

std::optional<ImageShape> ImageShape::of(const Shape& sample) {
  const auto isChannels = [](std::int64_t size) { return size == 1 || size == 3; };
  if (sample.size() == 2) return ImageShape{1, sample[0], sample[1]};
  if (sample.size() != 3) return std::nullopt;
  if (isChannels(sample[0])) return ImageShape{sample[0], sample[1], sample[2]};
  if (isChannels(sample[2])) return ImageShape{sample[2], sample[0], sample[1], true};
  return std::nullopt;
}

Dataset loadDataset(const DataSource& source, const SampleShapes& wanted, const ImageDecoder& decodeImage,
                    const Progress& progress) {
  if (source.path.empty()) return builtInDataset(wanted);
  return explainFailure(
      [&] { return source.path.string(); },
      [&] {
        Dataset data = read(source, wanted, decodeImage, progress);
        data.title =
            (source.path.has_filename() ? source.path : source.path.parent_path()).filename().string();
        data.source = {absolute(source.path), source.target};
        data.files.push_back(data.source.path);
        if (!source.target.empty() && !data.isTable())
          failUsage("only a table has a column to choose as the target");
        if (data.size() == data.heldOut) fail("it holds no samples");
        for (const Dataset::Input& input : data.inputs) {
          if (input.values.shape().front() != data.size())
            fail("'{}' has {}, but the targets have {}", input.name,
                 formatCount(input.values.shape().front(), "sample"), formatCount(data.size()));
        }
        return data;
      });
}

bool adaptsToModel(const DataSource& source) {
  return source.path.empty() || (is_directory(source.path) && idxImagesIn(source.path).empty());
}

std::optional<std::filesystem::path> installedFashionMnist() {
  const std::filesystem::path folder = "/usr/share/datasets/fashion-mnist";
  return is_directory(folder) ? std::optional(folder) : std::nullopt;
}

}  // namespace gw
