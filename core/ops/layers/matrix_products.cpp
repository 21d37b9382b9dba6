#include "core/ops/families.h"
#include "core/ops/gradients/rules.h"
#include "core/ops/inference.h"
#include "core/ops/support/vectorized.h"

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
    if (op.flag(transposes)) std::swap(shape[0], shape[1]);
    return shape;
  };
  op.setShape(0, productShape(operand(0, "transA"), operand(1, "transB")));
}

Step matMul(const Preparation& node) {
  const Shape aShape = node.sizes(0);
  const Shape bShape = node.sizes(1);
  const std::int64_t depth = aShape.back();
  const std::int64_t columns = bShape.size() > 1 ? bShape.back() : 1;
  Shape aBatch = *toNumbers(batchOf(*node.shape(0)));
  const Shape bBatch = *toNumbers(batchOf(*node.shape(1)));
  std::int64_t rows = aShape.size() > 1 ? aShape[aShape.size() - 2] : 1;
  // Against one matrix, the whole batch is a single taller product.
  if (bBatch.empty()) rows *= elementCount(std::exchange(aBatch, {}));
  const Shape batch = *toNumbers(broadcastShapes(toDims(aBatch), toDims(bBatch)));
  const std::array strides{broadcastStrides(aBatch, batch), broadcastStrides(bBatch, batch)};
  const int threads = node.threadsFor(elementCount(batch) * rows * columns * depth);
  return [=](Execution& op) {
    visitComputeType(op.type(0), [&]<class T>(T) {
      const Widened<T> a(op.input(0));
      const Widened<T> b(op.input(1));
      fillAs<T>(op.output(), [&](T* y) {
        forEachRun<2>(batch, strides, [&](const Run<2> run) {
          parallelFor(run.count, threads, [&](std::int64_t first, std::int64_t end) {
            for (std::int64_t n = first; n < end; ++n) {
              addProduct<T>({rows,
                             columns,
                             depth,
                             {a.data() + (run.source[0] + n * run.step[0]) * rows * depth, depth},
                             {b.data() + (run.source[1] + n * run.step[1]) * depth * columns, columns},
                             y + (run.target + n) * rows * columns,
                             columns,
                             true,
                             op.runtime().skipsZeros},
                            run.count == 1 ? threads : 1);
            }
          });
        });
      });
    });
  };
}

Step gemm(const Preparation& node) {
  const Shape& shape = node.outputShape();
  const Shape aShape = node.sizes(0);
  const bool flipsA = node.flag("transA");
  const bool flipsB = node.flag("transB");
  const float alpha = node.real("alpha");
  const float beta = node.real("beta");
  const std::int64_t depth = aShape[flipsA ? 0 : 1];
  const int threads = node.threadsFor(elementCount(shape) * depth);
  return [=](Execution& op) {
    visitFloating(op.type(0), [&]<class T>(T) {
      const Widened<T> a(op.input(0));
      const Widened<T> b(op.input(1));
      fillAs<T>(op.output(), [&](T* y) {
        const std::int64_t count = elementCount(shape);

        addProduct<T>({shape[0],
                       shape[1],
                       depth,
                       {a.data(), aShape[1], flipsA},
                       {b.data(), op.input(1).shape()[1], flipsB},
                       y,
                       shape[1],
                       true,
                       op.runtime().skipsZeros},
                      threads);
        if (alpha != 1) scaleAndShift<T>(y, alpha, 0, y, count);
        if (!op.has(2) || beta == 0) return;
        const Widened<T> c(op.input(2));
        forEachRun<1>(shape, {broadcastStrides(op.input(2).shape(), shape)}, [&](const Run<1> run) {
          if constexpr (std::is_same_v<T, float>) {
            if (beta == 1)
              return kernels::gwMapBinary(kernels::Binary::Add, y + run.target, 1, c.data() + run.source[0],
                                          run.step[0], y + run.target, run.count);
          }
          for (std::int64_t n = 0; n < run.count; ++n)
            y[run.target + n] += beta * c[run.source[0] + n * run.step[0]];
        });
      });
    });
  };
}

}  // namespace

void addMatrixProducts(OperatorRegistry& ops) {
  const Family products{ops, {.bases = {&kMatrixProduct}}};
  products.add("MatMul", {1, 9, 13},
               {.inputs = "a b",
                .shapeRule = inferMatMul,
                .flops = flops::matrixProduct,
                .kernel = matMul,
                .gradient = {gradients::matMul, 2}});
  products.add("Gemm", {7, 9, 11, 13},
               {.inputs = "a b c?",
                .attributes = "alpha beta = 1.0, transA transB = 0",
                .shapeRule = inferGemm,
                .flops = [](const Workload& work) { return 2 * work.count() * work.resultSize(1); },
                .kernel = gemm,
                .gradient = {gradients::gemm, 3}});
}

}  // namespace gw
