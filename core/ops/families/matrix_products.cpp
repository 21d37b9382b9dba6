#include "core/ops/families/families.h"
#include "core/ops/families/vectorized.h"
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

void matMul(Execution& op) {
  const Shape& aShape = op.input(0).shape();
  const Shape& bShape = op.input(1).shape();
  const std::int64_t depth = aShape.back();
  const std::int64_t columns = bShape.size() > 1 ? bShape.back() : 1;
  Shape aBatch = *toNumbers(batchOf(*op.shape(0)));
  const Shape bBatch = *toNumbers(batchOf(*op.shape(1)));
  std::int64_t rows = aShape.size() > 1 ? aShape[aShape.size() - 2] : 1;
  // Against one matrix, the whole batch is a single taller product.
  if (bBatch.empty()) rows *= elementCount(std::exchange(aBatch, {}));
  const Shape batch = *toNumbers(broadcastShapes(toDims(aBatch), toDims(bBatch)));
  visitComputeType(op.type(0), [&]<class T>(T) {
    const Widened<T> a(op.input(0));
    const Widened<T> b(op.input(1));
    fillAs<T>(op.output(), [&](T* y) {
      forEachRun<2>(
          batch, {broadcastStrides(aBatch, batch), broadcastStrides(bBatch, batch)}, [&](const Run<2> run) {
            const int threads = op.threadsFor(run.count * rows * columns * depth);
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
}

void gemm(Execution& op) {
  const Node& node = op.node();
  const Shape shape = op.outputShape();
  const Shape& aShape = op.input(0).shape();
  const std::int64_t depth = aShape[node.flag("transA") ? 0 : 1];
  visitFloating(op.type(0), [&]<class T>(T) {
    const Widened<T> a(op.input(0));
    const Widened<T> b(op.input(1));
    fillAs<T>(op.output(), [&](T* y) {
      const std::int64_t count = elementCount(shape);

      addProduct<T>({shape[0],
                     shape[1],
                     depth,
                     {a.data(), aShape[1], node.flag("transA")},
                     {b.data(), op.input(1).shape()[1], node.flag("transB")},
                     y,
                     shape[1],
                     true,
                     op.runtime().skipsZeros},
                    op.threadsFor(count * depth));
      if (const T alpha = node.real("alpha", 1); alpha != 1) scaleAndShift<T>(y, alpha, 0, y, count);
      const T beta = node.real("beta", 1);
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
}

}  // namespace

void addMatrixProducts(OperatorRegistry& ops) {
  ops.add({"MatMul", {1, 9, 13}, {&kMatrixProduct}, 2, inferMatMul, matMul});
  ops.add({"Gemm", {7, 9, 11, 13}, {&kMatrixProduct}, 2, inferGemm, gemm});
}

}  // namespace gw
