#include "core/quantize/layers.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <unordered_set>

#include "core/graph/traversal.h"
#include "core/ops/attributes.h"

namespace gw {
namespace {

using Role = ConvertibleLayer::Role;

bool isFiniteConstant(const Facts& facts) {
  return facts.constant && facts.type == ElementType::Float32 && facts.constant->count() > 0 &&
         std::ranges::all_of(facts.constant->values<float>(),
                             [](float number) { return std::isfinite(number); });
}

class LayerSurvey {
 public:
  LayerSurvey(const Model& model, const FactTable& facts, const StudySettings& settings)
      : model_(model), facts_(facts), settings_(settings) {}

  std::vector<ConvertibleLayer> layers() {
    if (settings_.hasIntegerPorts) {
      for (const Port& port : model_.graph().inputs) integers_.insert(port.value);
    }
    std::vector<ConvertibleLayer> found;
    std::unordered_set<NodeId> takenIn;
    for (const NodeId id : neededNodes(model_)) {
      const std::optional<Role> role = takenIn.contains(id) ? std::nullopt : roleOf(id);
      if (!role) continue;
      const ValueId output = model_.node(id).output(0);
      const NodeId activation = isInteger() && role != Role::Follower ? activationAfter(output) : NodeId();
      found.push_back({id, *role, activation, activation ? model_.node(activation).output(0) : output,
                       model_.value(output).name});
      takenIn.insert(activation);
      integers_.insert(found.back().result);
    }
    if (isInteger()) dropWhatLeadsToFloats(found);
    return found;
  }

 private:
  bool isInteger() const { return settings_.precision == Precision::Int8; }

  std::optional<Role> roleOf(NodeId id) const {
    const Node& node = model_.node(id);
    const BoundOperator op = operatorOf(model_, node);
    if (!node.isStandard() || !op.definition || op.definition->isRuntimeSpecific ||
        op.isA(classes::kUnknown) || facts_.contradictions().contains(id) ||
        facts_.of(node.output(0)).type != ElementType::Float32 ||
        std::ranges::any_of(node.outputs,
                            [&](ValueId output) { return output && model_.value(output).pinned; }))
      return std::nullopt;
    const auto isDequantized = [&](ValueId input) {
      return input && model_.value(input).producer &&
             model_.node(model_.value(input).producer).is("DequantizeLinear");
    };
    if (std::ranges::any_of(node.inputs, isDequantized)) return std::nullopt;
    if (settings_.precision == Precision::Float16) return roleInHalves(node, op);
    return isInteger() ? roleInIntegers(node, op) : roleForWeights(node);
  }

  std::optional<Role> roleForWeights(const Node& node) const {
    // Smaller ones save less than their scales and nodes take.
    constexpr std::int64_t kFewestWeights = 1024;
    const std::optional<WeightAxes> axes = weightAxesOf(model_, facts_, node);
    if (!axes) return std::nullopt;
    const Tensor& weights = *facts_.of(node.input(axes->input)).constant;
    const bool suits = weights.count() >= kFewestWeights &&
                       (settings_.precision == Precision::Int8Weights || weights.rank() == 2);
    return suits ? std::optional(Role::Product) : std::nullopt;
  }

  std::optional<Role> roleInHalves(const Node& node, const BoundOperator& op) const {
    using namespace classes;
    const auto isOfClass = [&](const OperatorClass* one) { return op.isA(*one); };
    if (std::ranges::any_of(std::array{&kConversion, &kRandom}, isOfClass) ||
        operandsOf(node, facts_).empty() ||
        (!node.is("Resize") && !std::ranges::any_of(std::array{&kElementwise, &kLayer, &kDataMovement,
                                                               &kNormalization, &kPooling, &kReduction},
                                                    isOfClass)))
      return std::nullopt;
    // The statistics that a norm may give have a type of their own.
    if (op.isA(kNormalization) && node.outputs.size() > 1) return std::nullopt;
    if (op.isA(kLayer) || node.is("Gather")) return Role::Product;
    return op.isA(kDataMovement) || node.isAmong({"Relu", "MaxPool"}) ? Role::Follower : Role::Between;
  }

  std::optional<Role> roleInIntegers(const Node& node, const BoundOperator& op) const {
    if (node.outputs.size() != 1) return std::nullopt;
    const Attributes attributes(node, op);
    const auto isComputed = [&](std::size_t input) { return !facts_.of(node.input(input)).constant; };
    const std::vector<std::size_t> operands = operandsOf(node, facts_);
    const auto isUsable = [&](std::size_t input) {
      return isComputed(input) || isFiniteConstant(facts_.of(node.input(input)));
    };
    if (std::ranges::none_of(operands, isComputed) || !std::ranges::all_of(operands, isUsable))
      return std::nullopt;
    const std::optional<Role> role = isClamp(node) ? Role::Between : integerRoleOf(node);
    if (role == Role::Product) return node.is("MatMul") || hasIntegerForm(node) ? role : std::nullopt;

    if (std::ranges::any_of(operands, [&](std::size_t input) {
          return isComputed(input) && !integers_.contains(node.input(input));
        }))
      return std::nullopt;
    if (!node.isAmong({"Pad", "Resize"})) return role;
    // These must not leave the range of their input, which includes zero.
    const std::optional<Tensor>& filler = facts_.of(node.input(2)).constant;
    const bool staysInRange = (node.is("Pad") && attributes.valueOr("value", 0.0F) == 0 &&
                               (!node.input(2) || (isFiniteConstant(facts_.of(node.input(2))) &&
                                                   filler->values<float>().front() == 0))) ||
                              (node.is("Resize") && attributes.text("mode") != "cubic" &&
                               attributes.text("coordinate_transformation_mode") != "tf_crop_and_resize");
    return staysInRange ? role : std::nullopt;
  }

  bool hasIntegerForm(const Node& node) const {
    const std::optional<WeightAxes> axes = weightAxesOf(model_, facts_, node);
    if (!axes || facts_.of(node.input(0)).constant) return false;
    const Attributes attributes(model_, node);
    if (attributes.valueOr("alpha", 1.0F) != 1 || attributes.valueOr("beta", 1.0F) != 1) return false;
    const Facts& bias = facts_.of(node.input(2));
    const std::int64_t filters = facts_.of(node.input(1)).constant->shape()[axes->filters] *
                                 (node.is("ConvTranspose") ? axes->groups : 1);
    return !node.input(2) || (isFiniteConstant(bias) && bias.constant->count() == filters &&
                              bias.constant->rank() > 0 && bias.constant->shape().back() == filters);
  }

  bool isClamp(const Node& node) const {
    return node.is("Relu") ||
           (node.is("Clip") && std::all_of(node.inputs.begin() + 1, node.inputs.end(), [&](ValueId bound) {
              return !bound || facts_.of(bound).constant;
            }));
  }

  NodeId activationAfter(ValueId id) const {
    const Value& value = model_.value(id);
    if (value.uses.size() != 1 || !value.outputOf.empty()) return {};
    const Node& reader = model_.node(value.uses.front().node);
    return reader.graph == Model::kMainGraph && reader.output(0) && isClamp(reader) &&
                   !model_.value(reader.output(0)).pinned
               ? value.uses.front().node
               : NodeId();
  }

  /// Between the last product and a float output, integers would only lose precision.
  void dropWhatLeadsToFloats(std::vector<ConvertibleLayer>& layers) const {
    std::unordered_set<NodeId> kept;
    for (const ConvertibleLayer& layer : std::views::reverse(layers)) {
      const Value& result = model_.value(layer.result);
      if (layer.role == Role::Product || (settings_.hasIntegerPorts && !result.outputOf.empty()) ||
          std::ranges::any_of(result.uses, [&](Use use) { return kept.contains(use.node); }))
        kept.insert(layer.node);
    }
    std::erase_if(layers, [&](const ConvertibleLayer& layer) { return !kept.contains(layer.node); });
  }

  const Model& model_;
  const FactTable& facts_;
  const StudySettings& settings_;
  /// The tensors that are integers if everything is converted.
  std::unordered_set<ValueId> integers_;
};

}  // namespace

std::vector<ConvertibleLayer> convertibleLayersOf(const Model& model, const FactTable& facts,
                                                  const StudySettings& settings) {
  return LayerSurvey(model, facts, settings).layers();
}

std::vector<std::size_t> operandsOf(const Node& node, const FactTable& facts) {
  std::vector<std::size_t> operands;
  for (std::size_t index = 0; index < (node.isAmong({"Resize", "Clip", "Pad"}) ? 1 : node.inputs.size());
       ++index) {
    if (facts.of(node.input(index)).type == ElementType::Float32) operands.push_back(index);
  }
  return operands;
}

std::optional<WeightAxes> weightAxesOf(const Model& model, const FactTable& facts, const Node& node) {
  if (!node.isAmong({"Conv", "ConvTranspose", "Gemm", "MatMul", "Gather"})) return std::nullopt;
  const Facts& weights = facts.of(node.input(node.is("Gather") ? 0 : 1));
  const Attributes attributes(model, node);
  if (!isFiniteConstant(weights) || weights.constant->rank() < 2) return std::nullopt;
  if (node.is("Conv")) return WeightAxes{.groups = attributes.integer("group")};
  if (node.is("ConvTranspose"))
    return WeightAxes{.filters = 1, .depth = 0, .groups = attributes.integer("group")};
  if (weights.constant->rank() != 2 || attributes.flag("transA")) return std::nullopt;
  if (node.is("Gather"))
    return attributes.integer("axis") == 0 ? std::optional(WeightAxes{.input = 0}) : std::nullopt;
  return attributes.flag("transB") ? WeightAxes{.channels = -1}
                                   : WeightAxes{.filters = 1, .depth = 0, .channels = -1};
}

std::optional<std::int64_t> channelAxisOf(const Model& model, const FactTable& facts, ValueId tensor) {
  std::set<std::int64_t> axes;
  for (const Use use : model.value(tensor).uses) {
    const std::optional<WeightAxes> own = weightAxesOf(model, facts, model.node(use.node));
    if (own && own->input == 1 && use.inputIndex == 0) axes.insert(own->channels);
  }
  return axes.size() == 1 ? std::optional(*axes.begin()) : std::nullopt;
}

}  // namespace gw
