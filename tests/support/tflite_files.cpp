#include "tests/support/tflite_files.h"

#include <map>

#include "core/tensor/convert.h"
#include "tests/support/training.h"

namespace gw::testing {

int TfliteWriter::stored(const Tensor& values, const Scales& how) {
  const std::vector<std::uint8_t> bytes(values.bytes().begin(), values.bytes().end());
  buffers_.push_back(flat::CreateBufferDirect(flat, &bytes));
  return addTensor("stored", values.type(), values.shape(), how, false,
                   static_cast<std::uint32_t>(buffers_.size() - 1));
}

int TfliteWriter::addTensor(const std::string& name, ElementType type, const Shape& shape, const Scales& how,
                            bool isState, std::uint32_t buffer) {
  const std::map<ElementType, std::int8_t> codes{
      {ElementType::Float32, 0}, {ElementType::Float16, 1}, {ElementType::Int32, 2}, {ElementType::Int8, 9}};
  const std::vector<std::int32_t> sizes(shape.begin(), shape.end());
  const auto quantization = flat::CreateQuantizationDirect(flat, &how.scales, &how.zeros, 0, how.axis);
  tensors_.push_back(
      flat::CreateTensorDirect(flat, &sizes, codes.at(type), buffer, name.c_str(), quantization, isState));
  return static_cast<int>(tensors_.size()) - 1;
}

void TfliteWriter::addOperator(Code code, const std::vector<int>& inputs, const std::vector<int>& outputs,
                               flat::Options kind, flatbuffers::Offset<void> options) {
  operators_.push_back(flat::CreateOperatorDirect(flat, static_cast<std::uint32_t>(kinds_.size()), &inputs,
                                                  &outputs, kind, options));
  kinds_.push_back(flat::CreateOperatorKindDirect(flat, static_cast<std::int8_t>(code),
                                                  code == Custom ? "Sparkle" : nullptr));
}

std::string TfliteWriter::finish(const std::vector<int>& inputs, const std::vector<int>& outputs) {
  const std::vector graphs{flat::CreateGraphDirect(flat, &tensors_, &inputs, &outputs, &operators_)};
  flat::FinishFileBuffer(flat, flat::CreateFileDirect(flat, 3, &kinds_, &graphs, nullptr, &buffers_));
  return {reinterpret_cast<const char*>(flat.GetBufferPointer()), flat.GetSize()};
}

std::string smallInt8Tflite() {
  TfliteWriter file;
  Random random(1);
  const auto bytes = [&](const std::string& name, const Shape& shape, float scale) {
    return file.tensor(name, ElementType::Int8, shape, {{scale}, {-3}});
  };
  const auto weights = [&](const Shape& shape, int axis) {
    return file.stored(convert(randomFloats(shape, random, -100, 100), ElementType::Int8),
                       {std::vector(shape[axis], 0.004F), Ints(shape[axis]), axis});
  };
  const int image = bytes("image", {1, 8, 8, 2}, 0.01F);
  const int padded = bytes("padded", {1, 10, 10, 2}, 0.01F);
  const int wide = bytes("wide", {1, 8, 8, 8}, 0.02F);
  const int mixed = bytes("mixed", {1, 8, 8, 8}, 0.02F);
  const int sum = bytes("sum", {1, 8, 8, 8}, 0.03F);
  const int means = bytes("means", {1, 8}, 0.01F);
  const int logits = bytes("logits", {1, 3}, 0.02F);
  const int scores = file.tensor("scores", ElementType::Int8, {1, 3}, {{1.0F / 256}, {-128}});
  const int bias = file.stored(convert(randomFloats({8}, random, -999, 999), ElementType::Int32),
                               {std::vector(8, 0.00004F), Ints(8)});
  file.add(TfliteWriter::Pad,
           {image, file.stored(Tensor::of<std::int32_t>({4, 2}, {0, 0, 1, 1, 1, 1, 0, 0}))}, {padded});
  file.add(TfliteWriter::Conv, {padded, weights({8, 3, 3, 2}, 0), bias}, {wide},
           flat::CreateConv(file.flat, 1, 1, 1, 1));
  file.add(TfliteWriter::Depthwise, {wide, weights({1, 3, 3, 8}, 3), -1}, {mixed},
           flat::CreateDepthwiseConv(file.flat, 0, 1, 1, 1));
  file.add(TfliteWriter::Add, {wide, mixed}, {sum});
  file.add(TfliteWriter::Mean, {sum, file.integers({1, 2})}, {means});
  file.add(TfliteWriter::Dense, {means, weights({3, 8}, 0), -1}, {logits});
  file.add(TfliteWriter::Softmax, {logits}, {scores}, flat::CreateSoftmax(file.flat, 1));
  return file.finish({image}, {scores});
}

}  // namespace gw::testing
