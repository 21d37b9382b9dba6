#include <algorithm>
#include <cmath>

#include "core/ops/execution.h"
#include "core/ops/families.h"
#include "core/ops/gradients/rules.h"
#include "core/ops/inference.h"
#include "core/tensor/convert.h"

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

void cast(Execution& op) {
  const ElementType type = op.outputType();
  if (!op.isRunning() && isFloating(op.type(0)) && isInteger(type) && !fitsInInteger(op.input(0), type)) {
    failUnsupported("runtimes disagree on casting a value that does not fit in {}", nameOf(type));
  }
  if (type == op.type(0)) return viewOfInput(op);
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
                      .kernel = cast,
                      .gradient = {[](const Backward& b) { return b.input == 0 ? b.dy() : ValueId(); }, 2}}};
  casts.add("Cast", {6, 9, 13, 19, 21, 23, 24, 25},
            {.inputs = "x",
             .attributes = "to: int",
             .shapeRule = [](Inference& op) { inferCastTo(op, static_cast<ElementType>(op.integer("to"))); },
             .inPlaceInputs = 1});
  casts.add("CastLike", {15, 19, 21, 23, 24, 25},
            {.inputs = "x like", .shapeRule = [](Inference& op) { inferCastTo(op, op.type(1)); }});
}

}  // namespace gw
