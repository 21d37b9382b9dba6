#include <cmath>
#include <numeric>

#include "core/ops/families.h"
#include "core/ops/inference.h"
#include "core/ops/support/compose.h"
#include "core/ops/support/vectorized.h"
#include "core/ops/upgrades/steps.h"

namespace gw {
namespace {

using namespace classes;

/// Orders by descending value with NaN first, which sorting needs to be a strict order.
template <class T>
bool ranksAbove(T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(a) || std::isnan(b)) return !std::isnan(b);
  }
  return a > b;
}

void inferTopK(Inference& op) {
  op.setType(1, ElementType::Int64);
  if (!op.shapeOfRank(0, 1)) return;
  Dims shape = *op.shape(0);
  const Dims k = op.opset() < 10 ? Dims{op.integer("k")} : op.elements(1).value_or(Dims(1));
  Dim& size = shape[op.axis(std::ssize(shape))];
  if (k.size() != 1 || k[0].isAtLeast(size + 1)) fail("k does not fit the size {}", size.toString());
  size = k[0];
  op.setShape(0, shape);
  op.setShape(1, shape);
}

Step topK(const Preparation& node) {
  const std::int64_t axis = node.axis(node.rank());
  const AxisSplit split = splitAt(node.sizes(0), axis);
  const bool largest = node.flag("largest");
  return [=](Execution& op) {
    const Tensor indices = Tensor::allocate(ElementType::Int64, op.outputShape());
    Ints order(split.size);
    visitComputeType(op.type(0), [&]<class T>(T) {
      mapLanes<T, std::int64_t>(op.input(0), split, indices, [&](const T* x, std::int64_t* out) {
        std::iota(order.begin(), order.end(), 0);
        std::ranges::stable_sort(order, [=](std::int64_t a, std::int64_t b) {
          return largest ? ranksAbove(x[a], x[b]) : ranksAbove(x[b], x[a]);
        });
        std::copy_n(order.begin(), indices.shape()[axis], out);
      });
    });
    op.setOutput(0, Compose(op)("GatherElements", {op.input(0), indices}, {{"axis", axis}}));
    op.setOutput(1, indices);
  };
}

Ints offsetsOfTrue(const Tensor& tensor) {
  const Tensor truth = convert(tensor, ElementType::Bool);
  Ints offsets;
  for (std::int64_t offset = 0; offset < truth.count(); ++offset) {
    if (truth.bytes()[offset] != 0) offsets.push_back(offset);
  }
  return offsets;
}

void inferNonZero(Inference& op) {
  op.setShape(0, {op.shape(0) && !op.shape(0)->empty() ? Dim(std::ssize(*op.shape(0))) : Dim(), Dim()});
}

void nonZero(Execution& op) {
  const Shape shape = op.input(0).rank() > 0 ? op.input(0).shape() : Shape{1};
  const Ints offsets = offsetsOfTrue(op.input(0));
  const Ints strides = stridesOf(shape);
  Ints coordinates;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    for (const std::int64_t offset : offsets) coordinates.push_back(offset / strides[axis] % shape[axis]);
  }
  op.setOutput(0, Tensor::of({std::ssize(shape), std::ssize(offsets)}, coordinates));
}

void inferCompress(Inference& op) {
  if (!op.node().findAttribute("axis")) return op.setShape(0, Dims(1));
  if (!op.shape(0)) return;
  Dims shape = *op.shape(0);
  shape[op.axis(std::ssize(shape))] = {};
  op.setShape(0, std::move(shape));
}

Step compress(const Preparation& node) {
  return [isFlat = !node.find<std::int64_t>("axis"),
          axis = node.valueOr<std::int64_t>("axis", 0)](Execution& op) {
    const Tensor x = isFlat ? op.input(0).reshaped({op.input(0).count()}) : op.input(0);
    op.setOutput(0, Compose(op)("Gather", {x, Tensor::list(offsetsOfTrue(op.input(1)))}, {{"axis", axis}}));
  };
}

void inferOneHot(Inference& op) {
  op.setType(0, op.type(2));
  if (!op.shape(0)) return;
  Dims shape = *op.shape(0);
  const Dim depth = op.constant(1) ? Dim(toVector<std::int64_t>(op.constant(1)->reshaped({1}))[0]) : Dim();
  shape.insert(shape.begin() + op.axis(std::ssize(shape) + 1), depth);
  op.setShape(0, std::move(shape));
}

Step oneHot(const Preparation& node) {
  const AxisSplit split = splitAt(node.outputShape(), node.axis(node.rank() + 1));
  return [=](Execution& op) {
    const Tensor& y = op.output();
    const Tensor values = op.input(2).reshaped({2});
    const auto [outer, depth, inner] = split;
    fillWith(Compose(op).at(values, 0, 0), y);
    const Ints indices = toVector<std::int64_t>(op.input(0));
    for (std::int64_t at = 0; at < outer * inner; ++at) {
      const std::int64_t hot = indices[at] < 0 ? indices[at] + depth : indices[at];
      if (hot >= 0 && hot < depth)
        copyElements(values, 1, y, (at / inner * depth + hot) * inner + at % inner, 1);
    }
  };
}

float overlapOf(const float* a, const float* b, bool isCentered) {
  const auto extent = [=](const float* box, int axis) -> std::pair<float, float> {
    if (isCentered) return {box[axis] - box[axis + 2] / 2, box[axis] + box[axis + 2] / 2};
    return std::minmax(box[axis], box[axis + 2]);
  };
  float common = 1;
  float areaA = 1;
  float areaB = 1;
  for (const int axis : {0, 1}) {
    const auto [aLow, aHigh] = extent(a, axis);
    const auto [bLow, bHigh] = extent(b, axis);
    common *= std::max(std::min(aHigh, bHigh) - std::max(aLow, bLow), 0.0F);
    areaA *= aHigh - aLow;
    areaB *= bHigh - bLow;
  }
  return common > 0 ? common / (areaA + areaB - common) : 0;
}

Step nonMaxSuppression(const Preparation& node) {
  node.shapeOfRank(1, 3, 3);
  const bool isCentered = node.flag("center_point_box");
  return [=](Execution& op) {
    const auto [batches, classCount, boxCount] = splitAt(op.input(1).shape(), 1);
    const Widened<float> boxes(op.input(0).reshaped({batches, boxCount, 4}));
    const Widened<float> allScores(op.input(1));
    const auto setting = [&](int input, double fallback) {
      return op.has(input) ? toScalar(op.input(input)) : fallback;
    };
    const double most = setting(2, 0);
    const double mostOverlap = setting(3, 0);
    const double leastScore = setting(4, -HUGE_VAL);
    Ints selected;
    Ints order(boxCount);
    for (std::int64_t list = 0; list < batches * classCount; ++list) {
      const float* scores = allScores.data() + list * boxCount;
      const float* own = boxes.data() + list / classCount * boxCount * 4;
      std::iota(order.begin(), order.end(), 0);
      std::ranges::stable_sort(
          order, [=](std::int64_t a, std::int64_t b) { return ranksAbove(scores[a], scores[b]); });
      Ints kept;
      for (const std::int64_t box : order) {
        const auto hides = [&](std::int64_t better) {
          return overlapOf(own + 4 * better, own + 4 * box, isCentered) > mostOverlap;
        };
        if (static_cast<double>(kept.size()) >= most || !(scores[box] > leastScore) ||
            std::ranges::any_of(kept, hides))
          continue;
        kept.push_back(box);
        selected.insert(selected.end(), {list / classCount, list % classCount, box});
      }
    }
    op.setOutput(0, Tensor::of({std::ssize(selected) / 3, 3}, selected));
  };
}

}  // namespace

void addSelection(OperatorRegistry& ops) {
  const Family family{ops, {.bases = {&kIndexing}, .inputs = "x"}};
  family.add("TopK", {1, 10, 11, 24},
             {.inputs = "x k?",
              .attributes = "axis = -1, k: int before 10, largest sorted = 1 since 11",
              .shapeRule = inferTopK,
              .kernel = topK,
              .upgrade = upgrades::topK});
  family.add("NonZero", {9, 13},
             {.shapeRule = withType(ElementType::Int64, inferNonZero), .kernel = nonZero});
  family.add(
      "Compress", {9, 11},
      {.inputs = "x condition", .attributes = "axis: int?", .shapeRule = inferCompress, .kernel = compress});
  family.add("OneHot", {9, 11},
             {.inputs = "indices depth values",
              .attributes = "axis = -1",
              .shapeRule = inferOneHot,
              .kernel = oneHot});
  family.add("NonMaxSuppression", {10, 11},
             {.inputs = "boxes scores most? overlap? least_score?",
              .attributes = "center_point_box = 0",
              .shapeRule = withType(ElementType::Int64, [](Inference& op) { op.setShape(0, {Dim(), 3}); }),
              .kernel = nonMaxSuppression});
}

}  // namespace gw
