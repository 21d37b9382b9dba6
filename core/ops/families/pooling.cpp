#include <algorithm>

#include "core/ops/families/families.h"
#include "core/ops/families/window.h"
#include "core/ops/inference.h"

namespace gw {
namespace {

using namespace classes;

Window poolWindow(const Call& op) {
  return slidingWindow(op.node(), *op.shape(0), op.node().required<Ints>("kernel_shape"));
}

void inferPool(Inference& op) {
  op.setType(1, ElementType::Int64);
  const Dims* x = op.shapeOfRank(0, 3);
  if (!x) return;
  const Dims shape = windowedShape((*x)[0], (*x)[1], poolWindow(op));
  op.setShape(0, shape);
  op.setShape(1, shape);
}

void inferGlobalPool(Inference& op) {
  if (!op.shapeOfRank(0, 2)) return;
  Dims shape = *op.shape(0);
  std::fill(shape.begin() + 2, shape.end(), 1);
  op.setShape(0, std::move(shape));
}

}  // namespace

void addPooling(OperatorRegistry& ops) {
  ops.add({"MaxPool", {1, 8, 10, 11, 12, 22}, {&kPooling}, 1, inferPool});
  ops.add({"AveragePool", {7, 10, 11, 19, 22}, {&kPooling}, 1, inferPool});
  ops.add({"LpPool", {2, 11, 18, 22}, {&kPooling}, 1, inferPool});
  ops.add({"GlobalAveragePool", {1, 22}, {&kPooling}, 1, inferGlobalPool});
  ops.add({"GlobalMaxPool", {1, 22}, {&kPooling}, 1, inferGlobalPool});
  ops.add({"GlobalLpPool", {2, 22}, {&kPooling}, 1, inferGlobalPool});
}

}  // namespace gw
