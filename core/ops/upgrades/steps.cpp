#include "core/ops/upgrades/steps.h"

#include "core/base/checked_math.h"
#include "core/base/overloaded.h"
#include "core/ops/call.h"
#include "core/tensor/convert.h"

namespace gw {

const Facts& Upgrade::facts(std::size_t input) const {
  static const Facts kNothing;
  return table ? table->of(node.input(input)) : kNothing;
}

Attributes Upgrade::attributes() const {
  for (const Attribute& attribute : node.attributes) {
    if (!attribute.refersTo.empty())
      failUnsupported("its attribute '{}' is up to the function's caller", attribute.name);
  }
  return {node, OperatorRegistry::standard().bind("", node.opType, version - 1)};
}

ValueId Upgrade::constant(std::string_view role, Tensor tensor) const {
  return table ? builder.constant(role, std::move(tensor)) : builder.constantNode(std::move(tensor));
}

ValueId Upgrade::typedLikeInput(ValueId value) const {
  constexpr std::int64_t kCastLikeSince = 15;
  const ElementType type = facts(0).type;
  if (type == ElementType::Float32) return value;
  if (type != ElementType::Undefined)
    return builder.add("Cast", {value}, {{"to", static_cast<std::int64_t>(type)}});
  if (target < kCastLikeSince)
    failUnsupported("the type of its input is unknown, which takes opset 15 or later");
  return builder.add("CastLike", {value, node.input(0)});
}

void Upgrade::setInput(std::size_t input, ValueId value) const {
  node.inputs.resize(std::max(node.inputs.size(), input + 1));
  node.inputs[input] = value;
}

bool Upgrade::moveToInput(const std::string& attribute, std::size_t input) const {
  constexpr std::int64_t kPlainConstantsSince = 12;
  const Attribute* given = node.findAttribute(attribute);
  if (!given) return false;
  if (!given->refersTo.empty() && target >= kPlainConstantsSince) {
    Attribute reference = *given;
    const AttributeSpec* spec = OperatorRegistry::standard()
                                    .bind("", node.opType, version - 1)
                                    .definition->attributes.find(attribute, version - 1);
    reference.name = "value_" + std::string(spec->type);
    setInput(input, builder.add("Constant", {}, {reference}));
  } else if (given->content != Attribute::Content(Ints())) {
    const Tensor tensor =
        std::visit(Overloaded{[](std::int64_t number) { return Tensor::scalar(number); },
                              [](float number) { return Tensor::scalar(number); },
                              [](const Ints& numbers) { return Tensor::list(numbers); },
                              [](const std::vector<float>& numbers) { return Tensor::list(numbers); },
                              [&](const auto&) -> Tensor {
                                failUnsupported("its attribute '{}' holds no numbers", attribute);
                              }},
                   given->content);
    setInput(input, constant(attribute, tensor));
  }
  node.removeAttribute(attribute);
  return true;
}

namespace upgrades {
namespace {

bool moveToTypedInput(const Upgrade& step, const std::string& attribute, std::size_t input) {
  if (!step.moveToInput(attribute, input)) return false;
  step.setInput(input, step.typedLikeInput(step.node.input(input)));
  return true;
}

void become(const Upgrade& step, const std::string& opType, std::vector<ValueId> inputs) {
  step.node.opType = opType;
  step.node.inputs = std::move(inputs);
  step.node.attributes.clear();
}

/// Before opset 11 it depended on each axis's scale.
std::string roundingOfOldResize(const Upgrade& step) {
  const Value& given = step.builder.model().value(step.node.input(1));
  const std::optional<Tensor> known = given.isConstant() ? given.weight->tensor : step.facts(1).constant;
  if (!known) failUnsupported("how it rounds depends on scales that are not constant");
  const std::vector<float> scales = toVector<float>(*known);
  if (std::ranges::all_of(scales, [](float scale) { return scale >= 1; })) return "floor";
  if (std::ranges::all_of(scales, [](float scale) { return scale <= 1; })) return "ceil";
  failUnsupported("it shrinks one axis and enlarges another, which round differently");
}

}  // namespace

bool attention(const Upgrade& step) {
  const std::optional<Dims>& mask = step.facts(3).shape;
  const std::optional<Dims>& keys = step.facts(1).shape;
  const bool coversKeys = mask && !mask->empty() &&
                          (mask->back().differsFrom(1) || step.node.input(4) ||
                           (keys && keys->size() > 1 && mask->back().equals((*keys)[keys->size() - 2])));
  if (step.node.input(3) && !coversKeys)
    failUnsupported("its mask may have one column, which is padded there and repeated here");
  return false;
}

bool batchNorm(const Upgrade& step) {
  if (step.version == 14 && std::any_of(step.node.outputs.begin() + 1, step.node.outputs.end(),
                                        [](ValueId output) { return static_cast<bool>(output); }))
    failUnsupported("it is in training mode, whose results changed");
  if (step.version == 9 && step.attributes().integer("spatial") == 0)
    failUnsupported("spatial = 0 is not supported");
  const bool changes =
      step.node.findAttribute("spatial") || (step.version == 14 && step.node.outputs.size() > 1);
  step.node.removeAttribute("spatial");
  if (step.version == 14) step.node.outputs.resize(1);
  return changes;
}

bool clip(const Upgrade& step) {
  const bool hasLow = moveToTypedInput(step, "min", 1);
  return moveToTypedInput(step, "max", 2) || hasLow;
}

bool crop(const Upgrade& step) {
  const Ints border = step.attributes().list("border");
  const Ints size = step.attributes().list("scale");
  if (border.size() != 4) fail("border needs four sizes");
  const auto end = [&](std::size_t axis) {
    if (size.size() == 2) return checkedAdd(border[1 - axis], size[axis]);
    return border[3 - axis] > 0 ? -border[3 - axis] : INT64_MAX;
  };
  const auto pair = [&](const char* role, const Ints& numbers) {
    return step.constant(role, Tensor::list(numbers));
  };
  become(step, "Slice",
         {step.node.input(0), pair("starts", {border[1], border[0]}), pair("ends", {end(0), end(1)}),
          pair("axes", {2, 3})});
  return true;
}

bool dft(const Upgrade& step) {
  if (!step.node.findAttribute("axis")) step.node.setAttribute("axis", std::int64_t{1});
  return step.moveToInput("axis", 2);
}

bool dropout(const Upgrade& step) {
  if (step.version == 10 && step.node.output(1) && step.builder.model().value(step.node.output(1)).isUsed())
    failUnsupported("its mask is used, and has another type there");
  const bool losesMask = step.version == 10 && step.node.outputs.size() > 1;
  if (losesMask) step.node.outputs.resize(1);
  return losesMask || (step.version == 12 && step.moveToInput("ratio", 1));
}

bool erf(const Upgrade& step) {
  if (isInteger(step.facts(0).type)) failUnsupported("it takes no integers there");
  return false;
}

bool gridSample(const Upgrade& step) {
  const std::string mode = step.attributes().text("mode");
  if (step.version != 20 || !mode.starts_with("bi")) return false;
  step.node.setAttribute("mode", mode.substr(2));
  return true;
}

/// Its scale and bias were one for each group, and are now one for each channel.
bool groupNorm(const Upgrade& step) {
  constexpr std::int64_t kMostChannels = 1 << 24;
  const std::optional<Dims>& shape = step.facts(0).shape;
  const std::int64_t groups = step.attributes().integer("num_groups");
  const std::int64_t channels = shape && shape->size() > 1 ? (*shape)[1].number().value_or(0) : 0;
  if (groups < 1 || channels < groups || channels > kMostChannels)
    failUnsupported("its number of channels is unknown");
  Ints groupOfChannel(channels);
  for (std::int64_t channel = 0; channel < channels; ++channel)
    groupOfChannel[channel] = channel / (channels / groups);
  const ValueId picks = step.constant("groups", Tensor::list(groupOfChannel));
  for (const std::size_t input : {1, 2})
    step.setInput(input, step.builder.add("Gather", {step.node.input(input), picks}));
  return true;
}

bool pad(const Upgrade& step) {
  const bool hasPads = step.moveToInput("pads", 1);
  return moveToTypedInput(step, "value", 2) || hasPads;
}

bool reduction(const Upgrade& step) {
  return step.version == (step.node.is("ReduceSum") ? 13 : 18) && step.moveToInput("axes", 1);
}

bool resize(const Upgrade& step) {
  Node& node = step.node;
  if (step.version == 11) {
    if (step.attributes().text("mode") == "nearest" && !node.findAttribute("nearest_mode"))
      node.setAttribute("nearest_mode", roundingOfOldResize(step));
    node.setAttribute("coordinate_transformation_mode", std::string("asymmetric"));
    node.inputs.insert(node.inputs.begin() + 1, step.target < 13
                                                    ? step.constant("roi", Tensor::list(std::vector<float>()))
                                                    : ValueId());
    return true;
  }
  if (step.version != 13) return false;
  if (step.attributes().text("coordinate_transformation_mode") == "tf_half_pixel_for_nn")
    failUnsupported("tf_half_pixel_for_nn does not exist there");
  // What was an empty tensor is now left out.
  if (!node.input(3) || step.facts(3).byteSize() == 0) return false;
  node.inputs[2] = {};
  return true;
}

bool roiAlign(const Upgrade& step) {
  if (step.version == 16)
    step.node.setAttribute("coordinate_transformation_mode", std::string("output_half_pixel"));
  return step.version == 16;
}

bool scaleAndOffset(const Upgrade& step) {
  const Attributes old = step.attributes();
  const bool isAffine = step.node.is("Affine");
  const std::vector<float> bias = old.valueOr("bias", std::vector{0.0F});
  const Tensor offset =
      isAffine ? Tensor::scalar(old.real("beta")) : Tensor::of({std::ssize(bias), 1, 1}, bias);
  const ValueId scale =
      step.typedLikeInput(step.constant("scale", Tensor::scalar(old.real(isAffine ? "alpha" : "scale"))));
  become(step, "Add",
         {step.builder.add("Mul", {step.node.input(0), scale}),
          step.typedLikeInput(step.constant("offset", offset))});
  return true;
}

bool scatter(const Upgrade& step) {
  step.node.opType = "ScatterElements";
  return true;
}

bool slice(const Upgrade& step) {
  const bool hasStarts = step.moveToInput("starts", 1);
  step.moveToInput("ends", 2);
  step.moveToInput("axes", 3);
  return hasStarts;
}

/// It took all axes from its own on as one, and now takes its own alone.
bool softmax(const Upgrade& step) {
  if (step.version != 13) return false;
  const auto axis = step.attributes().valueOr<std::int64_t>("axis", 1);
  const std::optional<Dims>& shape = step.facts(0).shape;
  const auto isOne = [](const Dim& size) { return size.is(1); };
  if (axis == -1 || (shape && std::all_of(shape->begin() + normalizeAxis(axis, std::ssize(*shape)) + 1,
                                          shape->end(), isOne))) {
    const bool wasImplied = !step.node.findAttribute("axis");
    step.node.setAttribute("axis", axis);
    return wasImplied;
  }
  Builder& builder = step.builder;
  const ValueId x = step.node.input(0);
  const ValueId rows = builder.add(step.node.opType, {builder.add("Flatten", {x}, {{"axis", axis}})});
  become(step, "Reshape", {rows, builder.add("Shape", {x})});
  if (step.target >= 14) step.node.setAttribute("allowzero", std::int64_t{1});
  return true;
}

bool split(const Upgrade& step) {
  if (step.version == 13) return step.moveToInput("split", 1);
  if (step.version != 18 || step.node.input(1)) return false;
  step.node.setAttribute("num_outputs", std::ssize(step.node.outputs));
  return true;
}

bool squeeze(const Upgrade& step) {
  return step.version == 13 && step.moveToInput("axes", 1);
}

bool topK(const Upgrade& step) {
  if (step.version != 10) return false;
  step.node.setAttribute("k", Ints{step.attributes().integer("k")});
  return step.moveToInput("k", 1);
}

bool upsample(const Upgrade& step) {
  if (step.version == 9) return step.moveToInput("scales", 1);
  const std::string mode = step.attributes().text("mode");
  step.node.opType = "Resize";
  if (mode == "bilinear") step.node.setAttribute("mode", std::string("linear"));
  // It only ever enlarges, so the next step need not see its scales.
  if (mode == "nearest" && step.target >= 11) step.node.setAttribute("nearest_mode", std::string("floor"));
  return true;
}

}  // namespace upgrades
}  // namespace gw
