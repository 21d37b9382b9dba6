#include "core/firmware/program.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "core/tensor/strided.h"

namespace gw::firmware {

View View::of(const Tensor& constant) {
  return {-1, constant.type(), constant.shape(), stridesOf(constant.shape()), 0, constant};
}

std::pair<std::int64_t, std::int64_t> View::bytes() const {
  std::int64_t low = offset;
  std::int64_t high = offset + 1;
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    (strides[axis] < 0 ? low : high) += (shape[axis] - 1) * strides[axis];
  return {low * elementBytes(), high * elementBytes()};
}

Ints View::order() const {
  Ints axes = plainOrder(rank());
  std::ranges::stable_sort(axes, std::greater(), [this](std::int64_t axis) {
    return std::pair(std::abs(strides[axis]), shape[axis] > 1);
  });
  return axes;
}

bool View::isDenseIn(const Ints& order) const {
  std::int64_t step = 1;
  for (auto axis = order.rbegin(); axis != order.rend(); step *= shape[*axis++]) {
    if (shape[*axis] != 1 && strides[*axis] != step) return false;
  }
  return true;
}

View View::permuted(const Ints& axes) const {
  View view = *this;
  view.shape = gw::permuted(shape, axes);
  view.strides = gw::permuted(strides, axes);
  return view;
}

View View::broadcastTo(const Shape& wider) const {
  View view = *this;
  view.shape = wider;
  view.strides.insert(view.strides.begin(), wider.size() - shape.size(), 0);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) view.strides[axis + wider.size() - shape.size()] = 0;
  }
  return view;
}

Ints plainOrder(std::int64_t rank) {
  Ints axes(rank);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

Ints channelsLastOrder(std::int64_t rank) {
  Ints axes = plainOrder(rank);
  std::rotate(axes.begin() + 1, axes.begin() + 2, axes.end());
  return axes;
}

std::pair<int, std::int64_t> Program::rootOf(int storage) const {
  std::int64_t offset = 0;
  for (; storages[storage].parent >= 0; storage = storages[storage].parent)
    offset += storages[storage].offsetInParent;
  return {storage, offset};
}

std::vector<Tensor> Program::arrays() const {
  std::vector<Tensor> all;
  std::unordered_multimap<std::string_view, ElementType> seen;
  const auto add = [&](const Tensor& array) {
    const auto [first, end] = seen.equal_range(array.bytes());
    if (std::any_of(first, end, [&](const auto& entry) { return entry.second == array.type(); })) return;
    seen.emplace(all.emplace_back(array).bytes(), array.type());
  };
  for (const KernelCall& call : calls) {
    for (const Field& field : call.fields) {
      if (field.array) add(*field.array);
    }
    for (const Argument& argument : call.arguments) {
      if (argument.use == Argument::Use::Reads && argument.view.storage < 0) add(argument.view.constant);
    }
  }
  return all;
}

}  // namespace gw::firmware
