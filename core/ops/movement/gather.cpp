#include <algorithm>

#include "core/ops/families.h"
#include "core/ops/gradients/rules.h"
#include "core/ops/inference.h"
#include "core/ops/support/numeric.h"
#include "core/ops/upgrades/steps.h"

namespace gw {
namespace {

using namespace classes;

std::int64_t checkedIndex(std::int64_t index, std::int64_t size) {
  if (index < -size || index >= size)
    fail("the index {} is out of range for a dimension of size {}", index, size);
  return index < 0 ? index + size : index;
}

Ints indicesOf(const Execution& op) {
  if (!isInteger(op.type(1))) fail("the indices are {}, not integers", nameOf(op.type(1)));
  return toVector<std::int64_t>(op.input(1));
}

void inferGather(Inference& op) {
  const Dims* data = op.shapeOfRank(0, 1);
  const Dims* indices = op.shape(1);
  if (!data || !indices) return;
  Dims shape = *data;
  shape.insert(shape.erase(shape.begin() + op.axis(std::ssize(shape))), indices->begin(), indices->end());
  op.setShape(0, std::move(shape));

  const std::optional<Dims> elements = data->size() == 1 ? op.elements(0) : std::nullopt;
  const std::optional<Dims> positions = elements ? op.elements(1) : std::nullopt;
  if (!positions) return;
  Dims picked;
  for (const Dim& position : *positions) {
    picked.push_back(position.number() ? (*elements)[checkedIndex(*position.number(), std::ssize(*elements))]
                                       : Dim());
  }
  op.setElements(std::move(picked));
}

Step gather(const Preparation& node) {
  const AxisSplit split = node.splitAtAxis();
  return [=](Execution& op) {
    const Tensor& data = op.input(0);
    const Tensor& y = op.output();
    const auto [outer, size, inner] = split;
    Ints indices = indicesOf(op);
    for (std::int64_t& index : indices) index = checkedIndex(index, size);
    std::int64_t written = 0;
    for (std::int64_t block = 0; block < outer && y.count() > 0; ++block) {
      for (const std::int64_t index : indices) {
        copyElements(data, (block * size + index) * inner, y, written, inner);
        written += inner;
      }
    }
  };
}

/// For GatherElements and ScatterElements: the offset in the data of each index.
Ints elementOffsets(const Execution& op, std::int64_t axis) {
  const Shape& data = op.input(0).shape();
  const Shape& shape = op.input(1).shape();

  if (shape.size() != data.size()) fail("the data and the indices differ in rank");
  const Ints strides = stridesOf(data);
  Ints offsets = indicesOf(op);
  Ints position(shape.size());
  for (std::int64_t& offset : offsets) {
    const std::int64_t index = std::exchange(offset, 0);
    for (std::int64_t n = 0; n < std::ssize(data); ++n) {
      offset += checkedIndex(n == axis ? index : position[n], data[n]) * strides[n];
    }
    advance(position, shape);
  }
  return offsets;
}

struct Slices {
  Ints offsets;
  std::int64_t length;
};

/// For GatherND and ScatterND: the slice of the data that each index tuple selects.
Slices tupleSlices(const Execution& op, std::int64_t batchRank) {
  const Shape& data = op.input(0).shape();
  const Shape& shape = op.input(1).shape();
  const std::int64_t depth = shape.empty() ? 0 : shape.back();
  if (depth < 1 || batchRank + depth > std::ssize(data))
    fail("index tuples of length {} do not fit the data", depth);
  const Ints strides = stridesOf(data);
  const Ints indices = indicesOf(op);
  const std::int64_t count = std::ssize(indices) / depth;
  const std::int64_t batches = elementCount(std::span(data).first(batchRank));
  Slices slices{Ints(count), strides[batchRank + depth - 1]};
  for (std::int64_t tuple = 0; tuple < count; ++tuple) {
    if (batchRank > 0) slices.offsets[tuple] = tuple / (count / batches) * strides[batchRank - 1];
    for (std::int64_t n = 0; n < depth; ++n) {
      slices.offsets[tuple] +=
          checkedIndex(indices[tuple * depth + n], data[batchRank + n]) * strides[batchRank + n];
    }
  }
  return slices;
}

void gatherSlices(Execution& op, const Slices& slices) {
  const Tensor& y = op.output();
  for (std::int64_t n = 0; n < std::ssize(slices.offsets); ++n) {
    copyElements(op.input(0), slices.offsets[n], y, n * slices.length, slices.length);
  }
}

void inferGatherNd(Inference& op) {
  const Dims* data = op.shapeOfRank(0, 1);
  const Dims* indices = op.shapeOfRank(1, 1);
  if (!data || !indices || !indices->back().number()) return;
  const std::int64_t batchRank = op.integer("batch_dims");
  const std::int64_t depth = *indices->back().number();
  if (batchRank < 0 || batchRank >= std::ssize(*indices) || depth > std::ssize(*data) - batchRank) {
    fail("the indices {} do not fit the data {}", formatDims(*indices), formatDims(*data));
  }
  for (std::int64_t axis = 0; axis < batchRank; ++axis)
    unify((*data)[axis], (*indices)[axis], "the batch sizes");
  Dims shape(indices->begin(), indices->end() - 1);
  shape.insert(shape.end(), data->begin() + batchRank + depth, data->end());
  op.setShape(0, std::move(shape));
}

void scatterSlices(Execution& op, const Slices& slices, const std::string& reduction) {
  const Tensor& updates = op.input(2);
  const Tensor& y = op.output();
  if (updates.count() != std::ssize(slices.offsets) * slices.length)
    fail("the updates do not match the indices");
  if (reduction.empty() || reduction == "none") {
    copyElements(op.input(0), 0, y, 0, y.count());
    for (std::int64_t n = 0; n < std::ssize(slices.offsets); ++n) {
      copyElements(updates, n * slices.length, y, slices.offsets[n], slices.length);
    }
    return;
  }
  visitComputeType(y.type(), [&]<class T>(T) {
    std::function<T(T, T)> combine;
    if (reduction == "add") combine = kPlus;
    if (reduction == "mul") combine = kTimes;
    if (reduction == "max") combine = kLarger;
    if (reduction == "min") combine = kSmaller;
    if (!combine) fail("'{}' is not a reduction", reduction);
    const Widened<T> values(updates);
    fillAs<T>(y, [&](T* out) {
      std::copy_n(Widened<T>(op.input(0)).data(), y.count(), out);
      for (std::int64_t n = 0; n < updates.count(); ++n) {
        T& element = out[slices.offsets[n / slices.length] + n % slices.length];
        element = combine(element, values[n]);
      }
    });
  });
}

Step gatherElements(const Preparation& node) {
  return [axis = node.axis(node.rank())](Execution& op) { gatherSlices(op, {elementOffsets(op, axis), 1}); };
}

Step gatherNd(const Preparation& node) {
  return [batchRank = node.integer("batch_dims")](Execution& op) {
    gatherSlices(op, tupleSlices(op, batchRank));
  };
}

Step scatterElements(const Preparation& node) {
  return [axis = node.axis(node.rank()), reduction = node.text("reduction")](Execution& op) {
    scatterSlices(op, {elementOffsets(op, axis), 1}, reduction);
  };
}

Step scatterNd(const Preparation& node) {
  return [reduction = node.text("reduction")](Execution& op) {
    scatterSlices(op, tupleSlices(op, 0), reduction);
  };
}

}  // namespace

void addGather(OperatorRegistry& ops) {
  const Family gathers{
      ops, {.bases = {&kIndexing}, .inputs = "data indices", .gradient = {gradients::followElements}}};
  gathers.add("Gather", {1, 11, 13},
              {.attributes = "axis = 0",
               .shapeRule = inferGather,
               .kernel = gather,
               .gradient = {gradients::gather}});
  gathers.add("GatherElements", {11, 13},
              {.attributes = "axis = 0",
               .shapeRule = [](Inference& op) { op.setShape(0, op.shape(1)); },
               .kernel = gatherElements});
  gathers.add("GatherND", {11, 12, 13},
              {.attributes = "batch_dims = 0 since 12", .shapeRule = inferGatherNd, .kernel = gatherNd});

  Family scatters{ops,
                  {.bases = {&kIndexing}, .inputs = "data indices updates", .shapeRule = sameShapeAsInput}};
  scatters.add("Scatter", {9, 11},
               {.attributes = "axis = 0", .kernel = scatterElements, .upgrade = upgrades::scatter});
  scatters.shared.attributes = "reduction = 'none' since 16";
  scatters.shared.gradient = {gradients::followElements, 3};
  scatters.add("ScatterElements", {11, 13, 16, 18}, {.attributes = "axis = 0", .kernel = scatterElements});
  scatters.add("ScatterND", {11, 13, 16, 18}, {.kernel = scatterNd});
}

}  // namespace gw
