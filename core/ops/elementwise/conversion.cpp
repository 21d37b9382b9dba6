#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/ops/execution.h"
#include "core/ops/families.h"
#include "core/ops/gradients/rules.h"
#include "core/ops/inference.h"
#include "core/tensor/convert.h"
#include "core/tensor/narrow_types.h"

namespace gw {
namespace {

using namespace classes;

/// For other values ONNX leaves the result undefined, and runtimes differ.
bool fitsInInteger(const Tensor& floats, ElementType type) {
  const double end = std::ldexp(1.0, bitsOf(type) - (isUnsigned(type) ? 0 : 1));
  const double lowest = isUnsigned(type) ? 0 : -end;
  return std::ranges::all_of(toVector<double>(floats),
                             [=](double value) { return std::trunc(value) >= lowest && value < end; });
}

void inferCastTo(Inference& op, ElementType type) {
  op.setType(0, type);
  sameShapeAsInput(op);
  if (!isInteger(type)) return;
  if (std::optional<Dims> elements = op.elements(0)) return op.setElements(std::move(*elements));
  // Exporters write a Range's step as a float that is cast like its limit.
  const Tensor* known = op.shape(0) && product(*op.shape(0)).is(1) ? op.constant(0) : nullptr;
  if (known && isFloating(known->type()) && fitsInInteger(*known, type))
    op.setElements(toDims(toVector<std::int64_t>(*known)));
}

Tensor castFromText(const Tensor& texts, ElementType type) {
  std::vector<double> numbers;
  Ints integers;
  for (const std::string& text : texts.values<std::string>()) {
    const std::optional<double> number = parseNumber(text);
    if (!number) fail("'{}' is not a number", text);
    numbers.push_back(*number);
    if (const std::optional<std::int64_t> integer = parseInteger(text)) integers.push_back(*integer);
  }
  return convert(integers.size() == numbers.size() ? Tensor::of(texts.shape(), integers)
                                                   : Tensor::of(texts.shape(), numbers),
                 type);
}

void cast(Execution& op, bool saturates) {
  const ElementType type = op.outputType();
  if (!op.isRunning() && isFloating(op.type(0)) && isInteger(type) && !fitsInInteger(op.input(0), type)) {
    failUnsupported("runtimes disagree on casting a value that does not fit in {}", nameOf(type));
  }
  if (type == op.type(0)) return viewOfInput(op);
  const auto isDelicate = [](ElementType one) { return isNarrow(one) || one == ElementType::String; };
  if (!op.isRunning() && (isDelicate(type) || isDelicate(op.type(0))))
    failUnsupported("runtimes disagree on casting {} to {}", nameOf(op.type(0)), nameOf(type));
  if (type == ElementType::String) return op.setOutput(0, asText(op.input(0)));
  if (op.type(0) == ElementType::String) return op.setOutput(0, castFromText(op.input(0), type));
  if (isNarrow(type)) {
    const Tensor narrow = Tensor::allocate(type, op.outputShape());
    narrowInto(convert(op.input(0), ElementType::Float32), narrow, saturates);
    return op.setOutput(0, narrow);
  }
  // C++ does not let one address be read as one type and written as another in the same loop.
  if (op.output().data() == op.input(0).data()) return op.setOutput(0, convert(op.input(0), type));
  convertInto(op.input(0), op.output());
}

}  // namespace

void addConversion(OperatorRegistry& ops) {
  // Every float of a training graph is a float32.
  const Family casts{ops,
                     {.bases = {&kConversion},
                      .attributes = "saturate = 1 since 19, round_mode = 'up' since 24",
                      .kernel = [](const Preparation& node) -> Step {
                        return [saturates = node.flag("saturate")](Execution& op) { cast(op, saturates); };
                      },
                      .gradient = {[](const Backward& b) { return b.input == 0 ? b.dy() : ValueId(); }, 2}}};
  casts.add("Cast", {6, 9, 13, 19, 21, 23, 24, 25},
            {.inputs = "x",
             .attributes = "to: int",
             .shapeRule = [](Inference& op) { inferCastTo(op, static_cast<ElementType>(op.integer("to"))); },
             .inPlaceInputs = 1});
  casts.add("CastLike", {15, 19, 21, 23, 24, 25},
            {.inputs = "x like", .shapeRule = [](Inference& op) { inferCastTo(op, op.type(1)); }});
  Family{ops}.add(
      "BitCast", {26},
      {.bases = {&kOperator},
       .inputs = "x",
       .attributes = "to: int",
       .shapeRule =
           [](Inference& op) { op.set(0, {static_cast<ElementType>(op.integer("to")), op.facts(0).shape}); },
       .flops = flops::none,
       .kernel =
           [](Execution& op) {
             op.setOutput(0, Tensor::copyOf(op.outputType(), op.outputShape(), op.input(0).bytes()));
           }});
}

}  // namespace gw
