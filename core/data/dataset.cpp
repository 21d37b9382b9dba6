#include "core/data/dataset.h"

#include <cmath>
#include <map>
#include <set>
#include <zlib.h>

#include "core/base/error.h"
#include "core/base/mapped_file.h"
#include "core/base/text.h"
#include "core/data/readers.h"
#include "core/tensor/convert.h"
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

/// Of the arrays for a prediction, `x` or else the largest says how many samples there are.
void addEmptyTargets(NamedTensors& arrays) {
  const auto isTargets = [](const auto& entry) {
    return lowerCase(entry.first) == "y" || lowerCase(entry.first) == "y_train";
  };
  if (arrays.empty() || std::ranges::any_of(arrays, isTargets)) return;
  const Tensor first = std::ranges::max_element(arrays, {}, [](const auto& entry) {
                         return std::pair(lowerCase(entry.first) == "x", entry.second.count());
                       })->second;
  if (first.rank() > 0) arrays["y"] = zeros(ElementType::Float32, {first.shape().front(), 0});
}

Dataset fromArrays(NamedTensors arrays, bool isForPrediction) {
  if (isForPrediction) addEmptyTargets(arrays);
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

/// With the sizes that the model leaves open taken from the user, or from its training.
Shape wantedSampleShape(const DataSource& source, const DataNeeds& needs, bool takesAnyRank) {
  Shape shape = needs.input;
  for (const Shape& other : {source.sampleShape, needs.usualInput}) {
    if (takesAnyRank && shape.size() < 2) shape = other;
    for (std::size_t axis = 0; axis < shape.size() && shape.size() == other.size(); ++axis) {
      if (shape[axis] == 0) shape[axis] = other[axis];
    }
  }
  return shape;
}

Dataset read(const DataSource& source, const DataNeeds& needs, const ImageDecoder& decodeImage,
             const Progress& progress, std::vector<Column>* columns) {
  if (is_directory(source.path)) {
    const std::filesystem::path images = idxImagesIn(source.path);
    if (!images.empty()) return loadIdxDataset(images);
    return loadImageFolder(
        source, ImageShape::of(wantedSampleShape(source, needs, true)).value_or(ImageShape{3, 32, 32}),
        needs.isForPrediction, decodeImage);
  }
  if (isIdxFile(source.path)) return loadIdxDataset(source.path);
  const MappedFile file(source.path);
  requireDownloaded(file.bytes());
  if (file.bytes().starts_with("PK\3\4") || file.bytes().starts_with("\x93NUMPY"))
    return fromArrays(parseNpz(file.bytes(), isNamedAsData), needs.isForPrediction);
  return parseTableDataset(file.bytes(), source, needs, progress, columns);
}

}  // namespace

std::uint64_t Dataset::fingerprint() const {
  uLong sum = 0;
  const auto add = [&](const Tensor& array) {
    sum = crc32_z(sum, static_cast<const Bytef*>(array.data()), array.bytes().size());
  };
  for (const Input& input : inputs) add(input.values);
  for (std::int64_t sample = 0; inputs.front().read && sample < size(); ++sample) {
    std::error_code leftToTheReader;
    const std::string entry = fmt::format("{} {}", nameOf(sample), file_size(files[sample], leftToTheReader));
    sum = crc32_z(sum, reinterpret_cast<const Bytef*>(entry.data()), entry.size());
  }
  add(targets);
  return sum | (static_cast<std::uint64_t>(size()) << 32U);
}

Tensor Dataset::Input::rows(std::span<const std::int64_t> samples) const {
  if (!read) return rowsOf(values, samples);
  Shape shape = values.shape();
  shape.front() = std::ssize(samples);
  Tensor picked = Tensor::allocate(values.type(), std::move(shape));
  for (std::int64_t index = 0; index < std::ssize(samples); ++index)
    copyElements(read(samples[index]), 0, picked, index * values.count(), values.count());
  return picked;
}

bool Dataset::holdsImages() const {
  const Tensor& values = inputs.front().values;
  return ImageShape::of(sampleShapeOf(values)) && isNumeric(values.type()) && values.count() > 0;
}

std::vector<std::string> Dataset::featureNames() const {
  std::vector<std::string> names;
  for (const FeatureColumn& column : features) {
    if (column.categories.empty()) names.push_back(column.name);
    for (const std::string& category : column.categories) names.push_back(column.name + '=' + category);
  }
  return names;
}

std::string Dataset::nameOf(std::int64_t sample) const {
  if (isTable()) return fmt::format("row {}", rowNumbers.at(sample));
  return inputs.front().read ? files.at(sample).lexically_relative(files.back()).string()
                             : fmt::format("sample {}", sample + 1);
}

std::int64_t Dataset::classCount() const {
  constexpr std::int64_t kMostUnnamedClasses = 20;
  if (!classNames.empty()) return std::ssize(classNames);
  if (targets.count() != size() || hasQuantityAsTarget) return 0;
  std::set<double> distinct;
  for (const double target : toVector<double>(targets)) {
    distinct.insert(target);
    if (target != std::floor(target) ||
        (isTable() && std::ssize(distinct) > std::min(kMostUnnamedClasses, size() / 2)))
      return 0;
  }
  if (isTable()) return std::ssize(distinct);
  return *distinct.begin() >= 0 && *distinct.rbegin() < 1e5 ? std::llround(*distinct.rbegin()) + 1 : 0;
}

Tensor rowsOf(const Tensor& array, std::span<const std::int64_t> rows) {
  Shape shape = array.shape();
  const std::int64_t length = array.count() / std::exchange(shape.front(), std::ssize(rows));
  Tensor picked = Tensor::allocate(array.type(), std::move(shape));
  for (std::int64_t index = 0; index < std::ssize(rows); ++index)
    copyElements(array, rows[index] * length, picked, index * length, length);
  return picked;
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
  return joinedAlong(0, {first, second}, std::move(shape));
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

Dataset loadDataset(const DataSource& source, const DataNeeds& needs, const ImageDecoder& decodeImage,
                    const Progress& progress, std::vector<Column>* columns) {
  if (source.path.empty()) {
    Dataset data = builtInDataset({wantedSampleShape(source, needs, false), needs.output});
    data.source = source;
    return data;
  }
  return explainFailure(
      [&] { return source.path.string(); },
      [&] {
        Dataset data = read(source, needs, decodeImage, progress, columns);
        data.title =
            (source.path.has_filename() ? source.path : source.path.parent_path()).filename().string();
        data.source = source;
        data.source.path = absolute(source.path);
        data.files.push_back(data.source.path);
        if (!source.target.empty() && !data.isTable())
          failUsage("only a table has a column to choose as the target");
        if (source.columns != ColumnChoices() && !data.isTable())
          failUsage("only a table has columns to choose");
        if (data.size() == data.heldOut) fail("it holds no samples");
        for (const Dataset::Input& input : data.inputs) {
          if (!input.read && input.values.shape().front() != data.size())
            fail("'{}' has {}, but the targets have {}", input.name,
                 formatCount(input.values.shape().front(), "sample"), formatCount(data.size()));
        }
        return data;
      });
}

bool servesBoth(const Dataset& data, const DataNeeds& earlier, const DataNeeds& needs) {
  if (earlier == needs) return true;
  if (data.isTable()) return data.features == needs.columns && data.targetName == needs.target;
  return !data.source.path.empty() &&
         (!is_directory(data.source.path) || !idxImagesIn(data.source.path).empty());
}

std::optional<std::filesystem::path> installedFashionMnist() {
  const std::filesystem::path folder = "/usr/share/datasets/fashion-mnist";
  return is_directory(folder) ? std::optional(folder) : std::nullopt;
}

}  // namespace gw
