#include "tests/support/random_graphs.h"

#include <numbers>
#include <numeric>

#include "core/base/error.h"
#include "tests/support/graph_text.h"

namespace gw::testing {
namespace {

using Known = GraphText::Known;
using Name = std::string;

/// The motifs that exporters write, with parameters that often just miss what a rule needs. Many do not fit
/// the tensor that they are given, and are then dropped.
class Motifs : public GraphText {
 public:
  using GraphText::GraphText;

  Name next(const Known& x, const Known& other, int kind) {
    switch (kind) {
      case 0:
        return unary(x.name);
      case 1:
      case 2:
        return transpose(x.name, shuffled(x.rank()));
      case 3:
      case 4:
        return reshaped(x);
      case 5:
        return squeezed(x);
      case 6:
        return withConstant(x);
      case 7:
        return add(oneOf({"Add", "Sub", "Mul", "Max", "Min"}), {x.name, other.name});
      case 8:
        return sliced(x);
      case 9:
        return cutAndJoined(x, other);
      case 10:
        return padded(x);
      case 11:
        return withConstant(measure(
            withConstant(measure(layer(random.chance(0.3) ? measure(add("Flatten", {x.name})) : x)))));
      case 12:
        return layer(measure(random.chance(0.5) ? withConstant(x) : padded(x)));
      case 13:
        return inOtherLayout(x, other);
      case 14:
        return formula(x);
      case 15:
        return attention(x);
      case 16:
        return unpacked(x);
      case 17:
        return repeated(x, other);
      case 18:
        return add("Cast <to = 1>", {add(fmt::format("Flatten <axis = {}>", axisOf(x)),
                                         {add("Cast <to = 11>", {reshaped(x)})})});
      default:
        return dependingOnSize(x);
    }
  }

  static constexpr int kKinds = 20;

 private:
  Name oneOf(const std::vector<const char*>& names) { return random.pick(names); }
  std::int64_t axisOf(const Known& x) { return random.integer(0, x.rank() - 1); }
  std::int64_t eitherWay(std::int64_t axis, std::int64_t rank) {
    return random.chance(0.5) ? axis : axis - rank;
  }
  static std::int64_t fixed(std::int64_t size) { return size < 0 ? 1 : size; }

  Ints shuffled(std::int64_t rank) {
    Ints order(rank);
    std::iota(order.begin(), order.end(), 0);
    for (std::int64_t index = rank - 1; index > 0; --index)
      std::swap(order[index], order[random.integer(0, index)]);
    return order;
  }

  Name transpose(const Name& x, const Ints& order) {
    const bool reverses = std::ranges::is_sorted(order, std::greater<>());
    return add(reverses ? "Transpose" : "Transpose <perm = " + listText(order) + '>', {x});
  }

  Name unsqueeze(const Name& x, std::int64_t axis) {
    return addWithList("Unsqueeze", "", x, "axes", {axis}, 13)[0];
  }
  Name sizeOf(const Name& x, std::int64_t axis) { return add("Gather", {add("Shape", {x}), integer(axis)}); }

  Name unary(const Name& x) {
    if (random.chance(0.2))
      return add("Cast <to = 1>", {add(oneOf({"Cast <to = 11>", "Cast <to = 1>"}), {x})});
    if (random.chance(0.3))
      return add("Clip", {x, number(random.chance(0.5) ? -1 : 0.25), number(random.chance(0.5) ? 0.5 : 3)});
    const Name first = oneOf({"Identity", "Relu", "Neg", "Abs", "Tanh"});
    return add(random.chance(0.5) ? first : "Relu", {add(first, {x})});
  }

  /// Joins two axes or divides one, with the target written in any of the ways that exporters use.
  Name reshaped(const Known& x) {
    const std::int64_t axis = axisOf(x);
    const bool joins = axis + 1 < x.rank() && random.chance(0.5);
    const std::int64_t part = joins ? 1 : random.integer(1, 3);
    if (random.chance(0.1)) return add(fmt::format("Flatten <axis = {}>", axis), {x.name});
    if (std::ranges::count(x.shape, -1) <= 1 && random.chance(0.5)) {
      Ints target = x.shape;
      if (joins) target[axis] = std::max<std::int64_t>(target[axis] * target[axis + 1], -1);
      if (joins) target.erase(target.begin() + axis + 1);
      if (!joins && target[axis] > 0) target[axis] /= part;
      if (!joins) target.insert(target.begin() + axis + random.integer(0, 1), part);
      if (axis > 0 && random.chance(0.5)) target[0] = 0;
      return add("Reshape", {x.name, integers(target)});
    }
    std::vector<Name> sizes;
    for (std::int64_t index = 0; index < x.rank(); ++index) {
      Name size = sizeOf(x.name, index);
      if (index == axis)
        size = joins ? add("Mul", {size, sizeOf(x.name, ++index)}) : add("Div", {size, integer(part)});
      sizes.push_back(unsqueeze(size, 0));
      if (index == axis && !joins) sizes.push_back(integers({random.chance(0.3) ? -1 : part}));
    }
    return add(opset >= 14 ? "Reshape <allowzero = 0>" : "Reshape",
               {x.name, add("Concat <axis = 0>", sizes)});
  }

  Name squeezed(const Known& x) {
    const Known wider = measure(unsqueeze(x.name, random.integer(-x.rank() - 1, x.rank())));
    if (random.chance(0.3)) return wider.name;
    const auto one = std::ranges::find(wider.shape, 1) - wider.shape.begin();
    if (random.chance(0.6)) return addWithList("Squeeze", "", wider.name, "axes", {one}, 13)[0];
    std::vector<Name> sizes(wider.rank());
    for (std::int64_t axis = 0; axis < wider.rank(); ++axis)
      sizes[axis] = axis == one ? integers({2}) : unsqueeze(sizeOf(wider.name, axis), 0);
    return add("Expand", {wider.name, add("Concat <axis = 0>", sizes)});
  }

  Name withConstant(const Known& x) {
    const std::int64_t axis = random.chance(0.4) ? std::min<std::int64_t>(1, x.rank() - 1) : x.rank() - 1;
    Shape shape(x.rank() - axis + (random.chance(0.1) ? axis + 1 : 0), 1);
    shape[shape.size() - (x.rank() - axis)] = fixed(x.shape[axis]);
    const double plain = random.pick(std::vector{0.0, 1.0, 1.0, 0.5, 2.0});
    const Name constant = random.chance(0.5)
                              ? floats(shape, 0.5, 2)
                              : (random.chance(0.3) ? floats(shape, plain, plain) : number(plain));
    const Name opType = oneOf({"Mul", "Mul", "Add", "Sub", "Div"});
    return opType != "Div" && random.chance(0.3) ? add(opType, {constant, x.name})
                                                 : add(opType, {x.name, constant});
  }

  Name slice(const Name& x, std::int64_t axis, std::int64_t start, std::int64_t end, std::int64_t step = 1) {
    return add("Slice", {x, integers({start}), integers({end}), integers({axis}), integers({step})});
  }

  Name sliced(const Known& x) {
    const auto once = [&](const Name& input) {
      if (random.chance(0.15)) return slice(input, axisOf(x), -1, INT64_MIN, -1);
      const std::int64_t start = random.pick(Ints{0, 0, 1, -3});
      const std::int64_t end = random.pick(Ints{INT64_MAX, INT64_MAX, 3, -1, 100});
      const std::int64_t step = random.integer(1, 2);
      return slice(input, eitherWay(axisOf(x), x.rank()), start, end, step);
    };
    return once(once(x.name));
  }

  Name cutAndJoined(const Known& x, const Known& other) {
    const std::int64_t axis = axisOf(x);
    const auto join = [&](const std::vector<Name>& parts) {
      return add(fmt::format("Concat <axis = {}>", eitherWay(axis, x.rank())), parts);
    };
    const std::int64_t size = fixed(x.shape[axis]);
    const bool joinsFirst = random.chance(0.4);
    const Name whole =
        joinsFirst ? join({x.name, join({add("Neg", {x.name}), random.chance(0.2) ? other.name : x.name})})
                   : x.name;
    const std::int64_t total = joinsFirst ? 3 * size : size;
    if (joinsFirst && random.chance(0.4))
      return add("Abs", {addWithList("Split", fmt::format("axis = {}", axis), whole, "split", Ints(3, size),
                                     13, 3)[1]});
    const std::int64_t cut = joinsFirst ? size : random.integer(0, size);
    std::vector<Name> parts{slice(whole, axis, 0, cut), slice(whole, axis, cut, total)};
    if (random.chance(0.5)) std::swap(parts[0], parts[1]);
    return join(parts);
  }

  Name padded(const Known& x) {
    Name result = x.name;
    for (std::int64_t times = random.integer(1, 2); times > 0; --times) {
      Ints pads(2 * x.rank());
      pads[random.chance(0.7) ? x.rank() - 1 : axisOf(x)] = random.integer(-1, 2);
      pads.back() += random.integer(0, 1);
      result = add("Pad", {result, integers(pads), number(random.chance(0.8) ? 0 : 1)});
    }
    return result;
  }

  Name layer(const Known& x) {
    const std::int64_t width = fixed(x.shape.back());
    const std::int64_t channels = fixed(x.shape[std::min<std::int64_t>(1, x.rank() - 1)]);
    const auto normalized = [&](const Name& y, std::int64_t count) {
      return random.chance(0.5) ? y
                                : add("BatchNormalization", {y, floats({count}), floats({count}),
                                                             floats({count}), floats({count}, 0.5, 2)});
    };
    if (x.rank() == 2 && random.chance(0.6)) {
      if (random.chance(0.4))
        return add("Add",
                   {add("Gemm <transA = 1, beta = 2.0>", {transpose(x.name, {1, 0}), floats({width, 4})}),
                    add("Tanh", {add("MatMul", {x.name, add("Sin", {floats({width, 4})})})})});
      return normalized(
          add("Gemm <transB = 1, alpha = 0.5, beta = 2.0>", {x.name, floats({4, width}), floats({4})}), 4);
    }
    if (x.rank() == 3 && random.chance(0.2)) {
      const Name product = add("Gemm <transB = 1>", {add("Reshape", {x.name, integers({-1, width})}),
                                                     floats({4, width}), floats({4})});
      return add("Reshape", {product, add("Concat <axis = 0>",
                                          {slice(add("Shape", {x.name}), 0, 0, 2), integers({4})})});
    }
    if (x.rank() < 3 || random.chance(0.4))
      return add("Add", {add("MatMul", {x.name, floats({width, 4})}), floats({4})});
    const std::int64_t groups = channels % 2 == 0 ? random.integer(1, 2) : 1;
    const bool isTransposed = random.chance(0.4);
    Shape kernel(x.rank(), 1);
    kernel[0] = isTransposed ? channels : 4;
    kernel[1] = (isTransposed ? 4 : channels) / groups;
    kernel.back() = 2;
    std::vector<Name> inputs{x.name, floats(kernel)};
    if (random.chance(0.5)) inputs.push_back(floats({4}));
    return normalized(
        add(fmt::format("{} <group = {}>", isTransposed ? "ConvTranspose" : "Conv", groups), inputs), 4);
  }

  Name inOtherLayout(const Known& x, const Known& other) {
    const Ints order = shuffled(x.rank());
    Ints back(order.size());
    for (std::int64_t axis = 0; axis < x.rank(); ++axis) back[order[axis]] = axis;
    const Known turned = measure(transpose(x.name, order));
    Name inside = withConstant(measure(random.chance(0.3) ? padded(turned) : add("Tanh", {turned.name})));
    if (random.chance(0.4))
      inside = add(random.chance(0.5) ? "Add" : fmt::format("Concat <axis = {}>", axisOf(x)),
                   {inside, transpose(other.name, order)});
    const Name result = transpose(inside, random.chance(0.8) ? back : order);
    return random.chance(0.7) ? result : add("Add", {result, transpose(add("Abs", {inside}), back)});
  }

  Name formula(const Known& x) {
    const std::int64_t axis = random.chance(0.8) ? -1 : axisOf(x);
    const auto mean = [&](const Name& y) { return addWithList("ReduceMean", "", y, "axes", {axis}, 18)[0]; };
    const auto with = [&](const char* opType, const Name& y, double value) {
      return add(opType, {y, number(random.chance(0.95) ? value : 1.25 * value)});
    };
    const auto gated = [&](const Name& gate) {
      return with("Mul", add("Mul", {x.name, with("Add", gate, 1)}), 0.5);
    };
    switch (random.integer(0, 4)) {
      case 0:
        return gated(add("Erf", {with("Div", x.name, std::numbers::sqrt2)}));
      case 1:
        return gated(add(
            "Tanh", {with("Mul", add("Add", {x.name, with("Mul", add("Pow", {x.name, number(3)}), 0.044715)}),
                          0.7978846)}));
      case 2:
        return add("Mul",
                   {x.name, with("Div", add("Clip", {with("Add", x.name, 3), number(0), number(6)}), 6)});
      default:
        const Name centered = random.chance(0.5) ? x.name : add("Sub", {x.name, mean(x.name)});
        const Name spread = add("Sqrt", {with("Add", mean(add("Pow", {centered, number(2)})), 0.1)});
        const Name scaled = random.chance(0.5) ? add("Div", {centered, spread})
                                               : add("Mul", {centered, add("Reciprocal", {spread})});
        return withConstant(measure(withConstant(measure(scaled))));
    }
  }

  Name attention(const Known& x) {
    const bool hasBias = random.chance(0.5);
    const auto project = [&] {
      const Name product = add("MatMul", {x.name, floats({fixed(x.shape.back()), 4}, -0.4, 0.4)});
      return hasBias ? add("Add", {product, floats({4})}) : product;
    };
    const auto scaled = [&](const Name& y) { return random.chance(0.5) ? y : add("Mul", {y, number(0.7)}); };
    Ints swapped(std::max<std::int64_t>(x.rank(), 2));
    std::iota(swapped.begin(), swapped.end(), 0);
    std::swap(swapped.back(), swapped[swapped.size() - 2]);
    const Name query = scaled(random.chance(0.5) ? project() : add("Tanh", {project()}));
    const Name key = scaled(transpose(random.chance(0.5) ? project() : add("Tanh", {project()}), swapped));
    const Name scores = scaled(add("MatMul", {query, key}));
    const Name weights =
        add(oneOf({"Tanh", "Softmax <axis = -1>", "Softmax <axis = -1>", "Softmax <axis = -2>"}), {scores});
    const Name mixed = add("MatMul", {weights, project()});
    return random.chance(0.3) ? mixed
                              : add("Add", {add("MatMul", {mixed, floats({4, 6}, -0.4, 0.4)}), floats({6})});
  }

  Name unpacked(const Known& x) {
    Ints target(x.rank() - 1, 0);
    const std::int64_t half = fixed(x.shape.back()) / 2;
    const bool isOuter = random.chance(0.7);
    target.insert(target.end(), {isOuter ? 2 : half, isOuter ? half : 2});
    Ints order(x.rank() + 1);
    std::iota(order.begin(), order.end(), 0);
    const auto pairAxis = order.end() - (isOuter ? 2 : 1);
    std::rotate(order.begin(), pairAxis, pairAxis + 1);
    const Name moved = transpose(add("Reshape", {x.name, integers(target)}), order);
    return add("Sub", {add("Gather", {moved, integer(1)}), add("Gather", {moved, integer(0)})});
  }

  Name repeated(const Known& x, const Known& other) {
    const Name shape = add("Shape", {random.chance(0.7) ? x.name : other.name});
    const Name smaller = add(random.chance(0.5) ? "ReduceMax" : "Tanh", {other.name});
    return add(oneOf({"Add", "Mul", "Max"}), {x.name, random.chance(0.3) ? add("ConstantOfShape", {shape})
                                                                         : add("Expand", {smaller, shape})});
  }

  Name dependingOnSize(const Known& x) {
    const Name size = add(oneOf({"Add", "Sub", "Div", "Mod"}),
                          {sizeOf(x.name, eitherWay(axisOf(x), x.rank())), integer(random.integer(1, 4))});
    if (random.chance(0.5)) return add("Add", {x.name, add("Cast <to = 1>", {size})});
    const Name isLarge = add("Greater", {size, integer(2)});
    if (random.chance(0.4)) return add("Where", {isLarge, x.name, add("Neg", {x.name})});
    return add(fmt::format("If <then_branch = t () => (float[] a{0}) {{ m{0} = Neg({1}) a{0} = Neg(m{0}) }}, "
                           "else_branch = e () => (float[] b{0}) {{ b{0} = Abs({1}) }}>",
                           isLarge, x.name),
               {isLarge});
  }
};

}  // namespace

Model randomGraph(std::uint64_t seed, int steps, int opset) {
  Random random(seed);
  Motifs graph(seed + 1, opset);
  std::vector<Known> known{{"x", {-1, 4, 6}}};
  while (std::ssize(known) <= steps) {
    const Known x = random.chance(0.75) ? known.back() : random.pick(known);
    const Known other = random.chance(0.5) ? x : random.pick(known);
    Motifs trial = graph;
    trial.random = Random(random.bits());
    try {
      known.push_back(
          trial.measure(trial.next(x, other, static_cast<int>(random.integer(0, Motifs::kKinds - 1)))));
      graph = std::move(trial);
    } catch (const Error&) {
      continue;
    }
  }
  std::vector<Known> outputs{known.back()};
  std::copy_if(known.begin() + 1, known.end() - 1, std::back_inserter(outputs),
               [&](const Known&) { return random.chance(0.25); });
  return graph.model(outputs);
}

Tensor randomFloats(std::uint64_t seed, const Shape& shape) {
  Random random(seed);
  std::vector<float> values(elementCount(shape));
  for (float& value : values) value = static_cast<float>(random.uniform(-2, 2));
  return Tensor::of(shape, values);
}

}  // namespace gw::testing
