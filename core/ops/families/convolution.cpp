#include "core/ops/families/families.h"
#include "core/ops/families/window.h"
#include "core/ops/inference.h"

namespace gw {
namespace {

using namespace classes;

std::int64_t groupsOf(const Node& node) {
  const std::int64_t groups = node.integer("group", 1);
  if (groups < 1) fail("group is {}", groups);
  return groups;
}

void inferConvolution(Inference& op, bool isTransposed) {
  const Dims* x = op.shapeOfRank(0, 3);
  const Dims* weight = op.shapeOfRank(1, 3);
  if (!x) return;
  const std::optional<Ints> kernel = weight ? toNumbers({weight->begin() + 2, weight->end()}) : std::nullopt;
  if (!kernel) return op.setShape(0, windowedShape((*x)[0], {}, Window(x->size() - 2)));
  if (op.node().integers("kernel_shape", *kernel) != *kernel)
    fail("kernel_shape differs from the weight's shape");
  const std::int64_t groups = groupsOf(op.node());
  unify(floorDiv((*weight)[0], groups) * groups, (*weight)[0],
        "the weight's channels and a multiple of group");
  const Dim perGroupSide = (*weight)[1] * groups;
  unify((*x)[1], isTransposed ? (*weight)[0] : perGroupSide, "the input's channels and the weight's");
  const Dim channels = isTransposed ? perGroupSide : (*weight)[0];
  if (op.has(2) && op.shapeOfRank(2, 1, 1))
    unify(op.shape(2)->front(), channels, "the bias's length and the channels");
  op.setShape(0, windowedShape((*x)[0], channels,
                               (isTransposed ? transposedWindow : slidingWindow)(op.node(), *x, *kernel)));
}

}  // namespace

void addConvolution(OperatorRegistry& ops) {
  ops.add({"Conv", {1, 11, 22}, {&kConvolution}, 2, [](Inference& op) { inferConvolution(op, false); }});
  ops.add(
      {"ConvTranspose", {1, 11, 22}, {&kConvolution}, 2, [](Inference& op) { inferConvolution(op, true); }});
}

}  // namespace gw
