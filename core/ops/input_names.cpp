#include "core/ops/input_names.h"

#include <map>

#include <fmt/core.h>

#include "core/ops/registry.h"

namespace gw {

std::string inputNameOf(const Node& node, std::size_t index) {
  using Names = std::vector<std::string_view>;
  static const Names kConv{"x", "weight", "bias"};
  static const Names kNorm{"x", "scale", "bias", "mean", "var"};
  static const Names kQuantize{"x", "scale", "zero"};
  static const Names kAxes{"x", "axes"};
  static const Names kShape{"x", "shape"};
  static const Names kIndexed{"data", "indices", "updates"};
  static const Names kRecurrent{"x", "W", "R", "bias", "lengths", "h", "c", "peephole"};
  static const Names kOperands{"a", "b", "c"};
  static const std::map<std::string_view, Names> kByClass{{"Arithmetic", kOperands},
                                                          {"Logic", kOperands},
                                                          {"MatrixProduct", kOperands},
                                                          {"Convolution", kConv},
                                                          {"Normalization", kNorm},
                                                          {"Recurrent", kRecurrent},
                                                          {"Reduction", kAxes},
                                                          {"Activation", {"x"}},
                                                          {"Conversion", {"x", "like"}},
                                                          {"Pooling", {"x"}},
                                                          {"Transpose", {"x"}},
                                                          {"Clip", {"x", "min", "max"}},
                                                          {"ConstantOfShape", {"shape"}},
                                                          {"DequantizeLinear", kQuantize},
                                                          {"Dropout", {"x", "ratio", "training"}},
                                                          {"Expand", kShape},
                                                          {"Gather", kIndexed},
                                                          {"GatherElements", kIndexed},
                                                          {"GatherND", kIndexed},
                                                          {"If", {"condition"}},
                                                          {"Loop", {"count", "condition"}},
                                                          {"Pad", {"x", "pads", "value", "axes"}},
                                                          {"Pow", {"x", "exponent"}},
                                                          {"QuantizeLinear", kQuantize},
                                                          {"Range", {"start", "limit", "step"}},
                                                          {"Reshape", kShape},
                                                          {"ScatterElements", kIndexed},
                                                          {"ScatterND", kIndexed},
                                                          {"Slice", {"x", "starts", "ends", "axes", "steps"}},
                                                          {"Split", {"x", "sizes"}},
                                                          {"Squeeze", kAxes},
                                                          {"Tile", {"x", "repeats"}},
                                                          {"TopK", {"x", "k"}},
                                                          {"Unsqueeze", kAxes},
                                                          {"Where", {"condition", "then", "else"}},
                                                          {"Resize", {"x", "roi", "scales", "sizes"}},
                                                          {"Upsample", {"x", "scales"}},
                                                          {"Einsum", kOperands},
                                                          {"Attention", {"Q", "K", "V", "mask"}},
                                                          {"DeformConv", {"x", "weight", "offset", "bias"}}};
  if (node.is("Resize") && node.inputs.size() == 2) return index == 0 ? "x" : "scales";
  if (OperatorRegistry::standard().find(node.domain, node.opType)) {
    for (const OperatorClass* operatorClass :
         OperatorRegistry::standard().classNamed(node.opType)->lineage()) {
      const auto names = kByClass.find(operatorClass->name);
      if (names != kByClass.end() && index < names->second.size()) return std::string(names->second[index]);
    }
  }
  return fmt::format("input {}", index + 1);
}

}  // namespace gw
