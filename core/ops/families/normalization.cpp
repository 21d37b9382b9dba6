#include "core/ops/families/families.h"
#include "core/ops/inference.h"

namespace gw {
namespace {

using namespace classes;

void inferWithStatistics(Inference& op) {
  sameShapeAsInput(op);
  for (int output = 1; output < op.outputCount(); ++output) op.set(output, {});
}

}  // namespace

void addNormalization(OperatorRegistry& ops) {
  ops.add({"BatchNormalization", {7, 9, 14, 15}, {&kNormalization}, 5, inferWithStatistics});
  ops.add({"LayerNormalization", {17}, {&kNormalization}, 2, inferWithStatistics});
  ops.add({"InstanceNormalization", {6, 22}, {&kNormalization}, 3, sameShapeAsInput});
  ops.add({"GroupNormalization", {18, 21}, {&kNormalization}, 3, sameShapeAsInput});
  ops.add({"Softmax", {1, 11, 13}, {&kNormalization}, 1, sameShapeAsInput});
  ops.add({"LogSoftmax", {1, 11, 13}, {&kNormalization}, 1, sameShapeAsInput});
}

}  // namespace gw
