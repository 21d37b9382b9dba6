#include <Eigen/LU>

#include "core/ops/families.h"
#include "core/ops/inference.h"
#include "core/ops/support/compose.h"
#include "core/ops/support/numeric.h"

namespace gw {
namespace {

void inferDeterminant(Inference& op) {
  if (!op.shapeOfRank(0, 2)) return;
  unify(op.size(0, -2), op.size(0, -1), "the rows and the columns");
  op.setShape(0, {op.shape(0)->begin(), op.shape(0)->end() - 2});
}

void determinant(Execution& op) {
  const std::int64_t size = op.input(0).shape().back();
  const Widened<double> x(op.input(0));
  fillAs<double>(op.output(), [&](double* y) {
    for (std::int64_t index = 0; index < op.output().count(); ++index)
      y[index] = Eigen::Map<const Eigen::MatrixXd>(x.data() + index * size * size, size, size).determinant();
  });
}

void inferAffineGrid(Inference& op) {
  std::optional<Dims> shape = op.elements(1);
  if (!shape) return;
  if (shape->size() != 4 && shape->size() != 5)
    fail("its size has {} entries, but needs 4 or 5", shape->size());
  shape->erase(shape->begin() + 1);
  shape->emplace_back(std::ssize(*shape) - 1);
  op.setShape(0, std::move(*shape));
}

Step affineGrid(const Preparation& node) {
  const Shape space(node.outputShape().begin() + 1, node.outputShape().end() - 1);
  node.shapeOfRank(0, 3, 3);
  return [=, alignsCorners = node.flag("align_corners")](Execution& op) {
    const Compose compose(op);
    // Each point's coordinates from -1 to 1, innermost axis first, and then a 1.
    const Tensor points =
        Tensor::allocate(ElementType::Float64, {elementCount(space), std::ssize(space) + 1});
    Ints index(space.size());
    for (auto out = points.writable<double>().begin(); out != points.writable<double>().end();
         advance(index, space)) {
      for (std::size_t axis = space.size(); axis-- > 0;) {
        const auto at = static_cast<double>(2 * index[axis]);
        const auto size = static_cast<double>(space[axis]);
        *out++ = (alignsCorners ? at / std::max(size - 1, 1.0) : (at + 1) / size) - 1;
      }
      *out++ = 1;
    }
    compose.finish(
        0, compose("MatMul", {points, transposed(convert(op.input(0), ElementType::Float64), {0, 2, 1})}));
  };
}

}  // namespace

void addGeometry(OperatorRegistry& ops) {
  const Family family{ops, {.bases = {&classes::kOperator}}};
  family.add("Det", {11, 22},
             {.inputs = "x",
              .shapeRule = inferDeterminant,
              .flops = [](const Workload& work) { return 2 * work.count() * work.size(0, -1) / 3; },
              .kernel = determinant});
  family.add("AffineGrid", {20},
             {.bases = {&classes::kResampling},
              .inputs = "theta size",
              .attributes = "align_corners = 0",
              .shapeRule = inferAffineGrid,
              .flops = flops::perResult<6>,
              .kernel = affineGrid});
}

}  // namespace gw
