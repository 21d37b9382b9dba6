#include "core/ops/families/families.h"
#include "core/ops/inference.h"

namespace gw {
namespace {

using namespace classes;

Dims batchOf(const Dims& operand) {
  return {operand.begin(), operand.end() - std::min<std::ptrdiff_t>(std::ssize(operand), 2)};
}

Dims productShape(const Dims& a, const Dims& b) {
  unify(a.back(), b[b.size() == 1 ? 0 : b.size() - 2], "the inner sizes");
  Dims shape = broadcastShapes(batchOf(a), batchOf(b));
  if (a.size() > 1) shape.push_back(a[a.size() - 2]);
  if (b.size() > 1) shape.push_back(b.back());
  return shape;
}

void inferMatMul(Inference& op) {
  const Dims* a = op.shapeOfRank(0, 1);
  const Dims* b = op.shapeOfRank(1, 1);
  if (a && b) op.setShape(0, productShape(*a, *b));
}

void inferGemm(Inference& op) {
  const auto operand = [&](int input, const char* transposes) {
    Dims shape = op.shapeOfRank(input, 2, 2) ? *op.shape(input) : Dims(2);
    if (op.node().flag(transposes)) std::swap(shape[0], shape[1]);
    return shape;
  };
  op.setShape(0, productShape(operand(0, "transA"), operand(1, "transB")));
}

}  // namespace

void addMatrixProducts(OperatorRegistry& ops) {
  ops.add({"MatMul", {1, 9, 13}, {&kMatrixProduct}, 2, inferMatMul});
  ops.add({"Gemm", {7, 9, 11, 13}, {&kMatrixProduct}, 2, inferGemm});
}

}  // namespace gw
