#pragma once

#include <schema_generated.h>

#include "core/tensor/tensor.h"

namespace gw::testing {

/// Writes a TensorFlow Lite file. Tensors are given by their index.
class TfliteWriter {
 public:
  /// The codes of some operators.
  enum Code : std::uint8_t {
    Add = 0,
    AveragePool = 1,
    Concat = 2,
    Conv = 3,
    Depthwise = 4,
    Dequantize = 6,
    Dense = 9,
    Softmax = 25,
    Custom = 32,
    Pad = 34,
    Mean = 40,
    Lstm = 44,
    StridedSlice = 45,
    Split = 49,
    TransposedConv = 67,
    Nearest = 97
  };

  struct Scales {
    std::vector<float> scales;
    Ints zeros;
    int axis;
  };

  int tensor(const std::string& name, ElementType type, const Shape& shape, const Scales& how = {},
             bool isState = false) {
    return addTensor(name, type, shape, how, isState, 0);
  }
  int floats(const std::string& name, const Shape& shape) {
    return tensor(name, ElementType::Float32, shape);
  }
  int stored(const Tensor& values, const Scales& how = {});
  int integers(const std::vector<std::int32_t>& values) { return stored(Tensor::list(values)); }

  template <class Options>
  void add(Code code, const std::vector<int>& inputs, const std::vector<int>& outputs,
           flatbuffers::Offset<Options> options) {
    addOperator(code, inputs, outputs, flat::OptionsTraits<Options>::enum_value, options.Union());
  }
  void add(Code code, const std::vector<int>& inputs, const std::vector<int>& outputs) {
    addOperator(code, inputs, outputs, flat::Options::NONE, {});
  }

  std::string finish(const std::vector<int>& inputs, const std::vector<int>& outputs);

  flatbuffers::FlatBufferBuilder flat;

 private:
  int addTensor(const std::string& name, ElementType type, const Shape& shape, const Scales& how,
                bool isState, std::uint32_t buffer);
  void addOperator(Code code, const std::vector<int>& inputs, const std::vector<int>& outputs,
                   flat::Options kind, flatbuffers::Offset<void> options);

  std::vector<flatbuffers::Offset<flat::Tensor>> tensors_;
  std::vector<flatbuffers::Offset<flat::Buffer>> buffers_{flat::CreateBuffer(flat)};
  std::vector<flatbuffers::Offset<flat::OperatorKind>> kinds_;
  std::vector<flatbuffers::Offset<flat::Operator>> operators_;
};

/// An int8 network from "image", 1×8×8×2, to "scores": a padded convolution, a depthwise one, their sum, a
/// mean, a dense layer and a Softmax.
std::string smallInt8Tflite();

}  // namespace gw::testing
