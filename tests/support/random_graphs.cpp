#include "tests/support/random_graphs.h"

#include <numeric>

#include "core/base/random.h"
#include "core/graph/graph_builder.h"
#include "core/tensor/strided.h"

namespace gw::testing {
namespace {

/// Tracks shapes by itself, with -1 for the one dynamic size, so that it does not lean on the code under
/// test.
class Grower {
 public:
  explicit Grower(std::uint64_t seed) : random_(seed) {
    known_.push_back({builder_.input("x", ElementType::Float32, {Dim::named("n"), 2, 6}), {-1, 2, 6}});
  }

  Model grow(int steps) {
    for (int step = 0; step < steps; ++step)
      known_.push_back(next(random_.chance(0.6) ? known_.back() : random_.pick(known_)));
    for (std::size_t index = 1; index < known_.size(); ++index) {
      const bool isOutput = !builder_.model().value(known_[index].value).outputOf.empty();
      if (!isOutput && (index + 1 == known_.size() || random_.chance(0.25)))
        builder_.output(known_[index].value, "y", {ElementType::Float32});
    }
    return builder_.model();
  }

 private:
  struct Known {
    ValueId value;
    Shape shape;
  };

  ValueId constant(Tensor tensor) {
    return random_.chance(0.5) ? builder_.constant(std::move(tensor))
                               : builder_.weight("w", std::move(tensor));
  }

  ValueId integers(const Ints& numbers) { return constant(Tensor::list(numbers)); }

  Known next(const Known& x) {
    switch (random_.integer(0, 9)) {
      case 0:
        return {builder_.add(random_.pick(std::vector{"Identity", "Relu", "Neg", "Abs"}), {x.value}),
                x.shape};
      case 1:
      case 2:
        return transposed(x);
      case 3:
      case 4:
        return reshaped(x);
      case 5:
        return combined(x);
      case 6:
        return {builder_.add("Cast", {x.value}, {{"to", std::int64_t{1}}}), x.shape};
      case 7:
        return {builder_.add("Slice",
                             {x.value, integers({-1}), integers({INT64_MIN}), integers({0}), integers({-1})}),
                x.shape};
      case 8:
        return scaledBySize(x);
      default: {
        const Shape shape{random_.integer(1, 2), 3};
        return {constant(randomFloats(random_.bits() % 3, shape)), shape};
      }
    }
  }

  Known transposed(const Known& x) {
    Ints order(x.shape.size());
    std::iota(order.rbegin(), order.rend(), 0);
    if (random_.chance(0.3)) return {builder_.add("Transpose", {x.value}), permuted(x.shape, order)};
    for (std::int64_t index = std::ssize(order) - 1; index > 0; --index)
      std::swap(order[index], order[random_.integer(0, index)]);
    return {builder_.add("Transpose", {x.value}, {{"perm", order}}), permuted(x.shape, order)};
  }

  /// Merges the last two axes or appends one, with the target written in any of the ways that exporters use.
  Known reshaped(const Known& x) {
    Shape shape = x.shape;
    if (shape.size() > 1 && random_.chance(0.6)) {
      shape[shape.size() - 2] = std::max<std::int64_t>(shape[shape.size() - 2] * shape.back(), -1);
      shape.pop_back();
    } else if (shape.size() < 5) {
      shape.push_back(1);
    }
    const bool keepsFirst = shape.size() > 1 || x.shape.size() == 1;
    Ints target = shape;
    if (keepsFirst && random_.chance(0.3)) {
      const ValueId first = builder_.add("Gather", {builder_.add("Shape", {x.value}), integers({0})});
      const ValueId rest = integers({shape.begin() + 1, shape.end()});
      return {builder_.add("Reshape",
                           {x.value, builder_.add("Concat", {first, rest}, {{"axis", std::int64_t{0}}})}),
              shape};
    }
    if (keepsFirst && random_.chance(0.5)) target[0] = 0;
    return {builder_.add("Reshape", {x.value, integers(target)}), shape};
  }

  Known combined(const Known& x) {
    const Known other = random_.pick(known_);
    const bool fits =
        other.shape == x.shape && (std::ranges::count(x.shape, -1) == 0 || x.shape == known_[0].shape);
    const ValueId second =
        fits ? other.value : constant(Tensor::scalar(static_cast<float>(random_.integer(0, 2))));
    const char* opType = random_.pick(std::vector{"Add", "Sub", "Mul", "Max"});
    const ValueId once = builder_.add(opType, {x.value, second});
    return {random_.chance(0.5) ? once : builder_.add("Sub", {once, builder_.add(opType, {second, x.value})}),
            x.shape};
  }

  Known scaledBySize(const Known& x) {
    const ValueId axis =
        constant(Tensor::scalar(random_.integer(-std::ssize(x.shape), std::ssize(x.shape) - 1)));
    ValueId size = builder_.add("Gather", {builder_.add("Shape", {x.value}), axis});
    size = builder_.add(random_.pick(std::vector{"Add", "Sub", "Div", "Mod", "Min"}),
                        {size, constant(Tensor::scalar(random_.integer(1, 4)))});
    return {builder_.add("Add", {x.value, builder_.add("Cast", {size}, {{"to", std::int64_t{1}}})}), x.shape};
  }

  Random random_;
  GraphBuilder builder_{"random", 18};
  std::vector<Known> known_;
};

}  // namespace

Model randomGraph(std::uint64_t seed, int steps) {
  return Grower(seed).grow(steps);
}

Tensor randomFloats(std::uint64_t seed, const Shape& shape) {
  Random random(seed);
  std::vector<float> values(elementCount(shape));
  for (float& value : values) value = static_cast<float>(random.uniform(-2, 2));
  return Tensor::of(shape, values);
}

}  // namespace gw::testing
