#include <cmath>

#include "core/ops/execution.h"
#include "core/ops/families/families.h"
#include "core/ops/inference.h"
#include "core/tensor/convert.h"

namespace gw {
namespace {

using namespace classes;

void inferCastTo(Inference& op, ElementType type) {
  op.setType(0, type);
  sameShapeAsInput(op);
  if (std::optional<Dims> elements = op.elements(0); elements && isInteger(type))
    op.setElements(std::move(*elements));
}

/// ONNX leaves the result undefined, and runtimes differ.
void requireRepresentable(const Tensor& source, ElementType type) {
  const double end = std::ldexp(1.0, bitsOf(type) - (isUnsigned(type) ? 0 : 1));
  const double lowest = isUnsigned(type) ? 0 : -end;
  for (const double value : toVector<double>(source)) {
    if (std::isnan(value) || std::trunc(value) < lowest || value >= end) {
      fail("casting {} to {} is undefined", value, nameOf(type));
    }
  }
}

void cast(Execution& op) {
  const ElementType type = op.outputType();
  if (op.runtime().isFolding && isFloating(op.type(0)) && isInteger(type))
    requireRepresentable(op.input(0), type);
  if (type == op.type(0)) return viewOfInput(op);
  convertInto(op.input(0), op.output());
}

}  // namespace

void addConversion(OperatorRegistry& ops) {
  ops.add({"Cast",
           {6, 9, 13, 19, 21, 23, 24, 25},
           {&kConversion},
           1,
           [](Inference& op) {
             inferCastTo(op, static_cast<ElementType>(op.node().required<std::int64_t>("to")));
           },
           cast});
  ops.add({"CastLike",
           {15, 19, 21, 23, 24, 25},
           {&kConversion},
           2,
           [](Inference& op) { inferCastTo(op, op.type(1)); },
           cast});
}

}  // namespace gw
