#include "core/stages/sample_inputs.h"

#include <cmath>

#include "core/base/mapped_file.h"
#include "core/base/table.h"
#include "core/base/text.h"
#include "core/data/data_use.h"
#include "core/data/readers.h"
#include "core/memory/buffer_list.h"
#include "core/run/executor.h"
#include "core/run/trial_inputs.h"
#include "core/tensor/convert.h"
#include "core/tensor/strided.h"
#include "core/train/task/image_steps.h"

namespace gw {
namespace {

/// An input without a default. Sizes that are open are zero.
struct OpenInput {
  std::string name;
  ElementType type;
  Shape shape;

  /// Without the axis of the batch.
  Shape sample() const { return {shape.begin() + (shape.size() > 1 ? 1 : 0), shape.end()}; }
};

std::vector<OpenInput> openInputsOf(const Model& model, const Bindings& sizes) {
  std::vector<OpenInput> inputs;
  const std::vector<TensorType> types = inputTypes(model, sizes);
  for (std::size_t index = 0; index < types.size(); ++index) {
    const Value& value = model.value(model.graph().inputs[index].value);
    if (value.weight || !isNumeric(types[index].element)) continue;
    OpenInput& input = inputs.emplace_back(OpenInput{value.name, types[index].element});
    for (const Dim& size : types[index].shape.value_or(Dims()))
      input.shape.push_back(size.number().value_or(0));
  }
  return inputs;
}

/// The sample fills the batch, and the other inputs are made up. Nothing if the model does not take that
/// size.
std::optional<NamedTensors> around(const Model& model, const OpenInput& input, const Tensor& sample,
                                   Bindings sizes) {
  Shape shape = sample.shape();
  Ints strides = stridesOf(shape);
  if (input.shape.size() > shape.size()) {
    shape.insert(shape.begin(), std::max<std::int64_t>(input.shape.front(), 1));
    strides.insert(strides.begin(), 0);
  }
  Tensor batch = Tensor::allocate(sample.type(), shape);
  copyStrided(sample, 0, strides, shape, batch);
  sizes.inputs[input.name] = shape;
  const std::optional<Bindings> all = suggestedSizes(model, sizes);
  if (!all) return std::nullopt;
  NamedTensors inputs = trialInputs(model, *all, 0);
  inputs[input.name] = convert(batch, input.type);
  return inputs;
}

Tensor normalizedAsInTraining(const Model& model, const ImageShape& image, const Tensor& sample) {
  const DataUse use = dataUseOf(model);
  Shape batch = sample.shape();
  batch.insert(batch.begin(), 1);
  return ImageSteps(image, image, {.mean = use.mean, .deviation = use.deviation})
      .apply(sample.reshaped(batch), Ints{0}, std::nullopt)
      .reshaped(sample.shape());
}

NamedTensors fromPicture(const Model& model, const std::filesystem::path& file, const Bindings& sizes,
                         const ImageDecoder& decode) {
  // Networks that halve their maps and join them again take only such sizes.
  constexpr std::int64_t kUsualStride = 32;
  for (const OpenInput& input : openInputsOf(model, sizes)) {
    std::optional<ImageShape> image = input.shape.size() == 4 ? ImageShape::of(input.sample()) : std::nullopt;
    for (int attempt = 0; image && attempt < 2; ++attempt) {
      const Tensor pixels = decode(file, *image);
      std::vector<float> values =
          toVector<float>(image->channelsLast ? pixels : transposed(pixels, {2, 0, 1}));
      for (float& value : values) value /= isFloating(input.type) ? 255.0F : 1.0F;
      ImageShape got = *image;
      std::tie(got.height, got.width) = std::pair(pixels.shape()[0], pixels.shape()[1]);
      Tensor sample = Tensor::of(got.sampleShape(), values);
      if (isFloating(input.type)) sample = normalizedAsInTraining(model, got, sample);
      if (const auto inputs = around(model, input, sample, sizes)) return *inputs;
      if (image->height == 0)
        image->height = std::max(got.height / kUsualStride, std::int64_t{1}) * kUsualStride;
      if (image->width == 0)
        image->width = std::max(got.width / kUsualStride, std::int64_t{1}) * kUsualStride;
    }
    if (image) fail("the model does not take a picture of its size; bind the sizes of '{}'", input.name);
  }
  fail("the model has no input for pictures of one or three channels");
}

/// A row that holds just what the model takes, or else the features that training would read.
std::vector<double> firstRowOf(const Model& model, std::string_view text, std::int64_t wanted) {
  const Table table(text);
  const auto asInTraining = [&] {
    DataNeeds needs = dataNeedsOf(model);
    needs.input = {wanted};
    needs.isForPrediction = true;
    std::vector<double> row =
        toVector<double>(parseTableDataset(text, {}, needs).inputs.front().rows(Ints{0}));
    const std::vector<double> fills = dataUseOf(model).fills;
    for (std::size_t index = 0; index < row.size() && row.size() == fills.size(); ++index) {
      if (std::isnan(row[index])) row[index] = fills[index];
    }
    return row;
  };
  if (table.rows().size() > 1 && !dataUseOf(model).columns.empty()) return asInTraining();
  const auto isData = [](const Table::Row& row) {
    return std::ranges::any_of(row.cells, Table::looksLikeNumber);
  };
  std::vector<double> numbers;
  for (const Table::Row& row : table.rows()) {
    if (!isData(row) || (wanted > 1 && row.cells.size() == 1)) continue;
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
      if (Table::looksLikeNumber(row.cells[column]))
        numbers.push_back(table.numberAt(row, column, "a value"));
    }
    break;
  }
  if (numbers.empty()) fail("it has no row of numbers");
  return wanted == 0 || std::ssize(numbers) <= wanted || table.rows().size() < 3 ? numbers : asInTraining();
}

NamedTensors fromRow(const Model& model, const std::filesystem::path& file, const Bindings& sizes) {
  const std::vector<OpenInput> inputs = openInputsOf(model, sizes);
  if (inputs.empty()) fail("the model has no input for numbers");
  Shape shape = inputs.front().sample();
  const std::vector<double> row = firstRowOf(model, MappedFile(file).bytes(), elementCount(shape));
  if (shape.size() == 1 && shape[0] == 0) shape[0] = std::ssize(row);
  const std::optional<NamedTensors> all = elementCount(shape) == std::ssize(row)
                                              ? around(model, inputs.front(), Tensor::of(shape, row), sizes)
                                              : std::nullopt;
  if (!all)
    fail("its first row has {}, which does not fit '{}'", formatCount(std::ssize(row), "number"),
         inputs.front().name);
  return *all;
}

}  // namespace

NamedTensors sampleInputs(const Model& model, const std::filesystem::path& file, const Bindings& sizes,
                          const ImageDecoder& decodeImage) {
  if (file.empty())
    return trialInputs(model, suggestedSizes(model, sizes).value_or(sizeCandidates(model, sizes).front()), 0);
  const auto name = [&] { return file.string(); };
  if (isTableFile(file)) return explainFailure(name, [&] { return fromRow(model, file, sizes); });
  if (isImageFile(file))
    return explainFailure(name, [&] { return fromPicture(model, file, sizes, decodeImage); });
  return fitToInputs(model, loadInputs(model, file));
}

}  // namespace gw
