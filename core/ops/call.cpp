#include "core/ops/call.h"

#include <algorithm>

#include "core/base/checked_math.h"
#include "core/ops/size_demands.h"
#include "core/tensor/convert.h"

namespace gw {
namespace {

bool holdsIntegers(ElementType type) {
  return (isInteger(type) && type != ElementType::UInt64) || type == ElementType::Bool;
}

}  // namespace

std::optional<std::int64_t> Facts::byteSize() const {
  if (constant) return constant->byteSize();
  // An axis of size 0 makes the product a number even beside open ones, but callers rely on the shape too.
  if (!shape || !toNumbers(*shape) || bitsOf(type) == 0) return std::nullopt;
  return ceilDiv(product(*shape) * bitsOf(type), 8).number();
}

const Facts& Call::facts(int input) const {
  if (!has(input)) fail("input {} is missing", input + 1);
  return *inputs_[input];
}

const Dims* Call::shape(int input) const {
  const std::optional<Dims>& known = facts(input).shape;
  return known ? &*known : nullptr;
}

const Dims* Call::shapeOfRank(int input, int least, int most) const {
  const Dims* dims = shape(input);
  if (dims && (std::ssize(*dims) < least || std::ssize(*dims) > most)) {
    fail("input {} has the shape {}, but needs {} {} dimensions", input + 1, formatDims(*dims),
         least == most ? "exactly" : (std::ssize(*dims) < least ? "at least" : "at most"),
         std::ssize(*dims) < least ? least : most);
  }
  return dims;
}

const Tensor* Call::constant(int input) const {
  if (consulted_ && std::ranges::count(*consulted_, input) == 0) consulted_->push_back(input);
  const std::optional<Tensor>& known = facts(input).constant;
  return known ? &*known : nullptr;
}

std::optional<Ints> Call::integers(int input) const {
  if (holdsIntegers(type(input)) && constant(input)) return toVector<std::int64_t>(*constant(input));
  const std::optional<Dims> dims = elements(input);
  return dims ? toNumbers(*dims) : std::nullopt;
}

std::optional<Dims> Call::elements(int input) const {
  const Facts& known = facts(input);
  if (known.elements) return known.elements;
  if (!known.shape || !holdsIntegers(known.type)) return std::nullopt;
  const std::optional<std::int64_t> count = product(*known.shape).number();
  if (!count || *count > Facts::kMaxElements) return std::nullopt;
  return constant(input) ? toDims(toVector<std::int64_t>(*known.constant)) : Dims(*count);
}

Dim Call::soleElement(int input) const {
  const std::optional<Dims> all = elements(input);
  return all && all->size() == 1 ? all->front() : Dim();
}

Dim Call::size(int input, std::int64_t axis) const {
  return shape(input) ? (*shape(input))[normalizeAxis(axis, std::ssize(*shape(input)))] : Dim();
}

bool Call::isGiven(const MovedList& list) const {
  return opset() >= list.inputSince ? has(list.input) : node().findAttribute(list.attribute) != nullptr;
}

std::optional<Dims> Call::elements(const MovedList& list) const {
  if (const std::optional<Ints> numbers = integers(list)) return toDims(*numbers);
  return elements(list.input);
}

std::optional<Ints> Call::integers(const MovedList& list) const {
  if (opset() < list.inputSince) return this->list(list.attribute);
  return has(list.input) ? integers(list.input) : Ints();
}

std::int64_t Call::axis(std::int64_t rank) const {
  return normalizeAxis(integer("axis"), rank);
}

void Call::noteDispute(std::string_view subject) const {
  if (!isRunning_) failUnsupported("runtimes disagree on {}", subject);
}

Call Call::forRunning(std::vector<int>* consulted) const {
  Call running = *this;
  running.isRunning_ = true;
  running.consulted_ = consulted;
  return running;
}

const Graph& Call::subgraph(GraphId id, std::size_t inputs, std::size_t outputs) const {
  if (!model_) failUnsupported("subgraphs cannot be evaluated here");
  const Graph& graph = model_->graph(id);
  if (graph.inputs.size() < inputs || graph.outputs.size() < outputs)
    fail("its subgraph '{}' has too few inputs or outputs", graph.name);
  return graph;
}

std::int64_t normalizeAxis(std::int64_t axis, std::int64_t rank) {
  if (axis < -rank || axis >= rank) fail("the axis {} is out of range for {} dimensions", axis, rank);
  return axis < 0 ? axis + rank : axis;
}

Ints normalizeAxes(Ints axes, std::int64_t rank) {
  std::vector<bool> seen(rank);
  for (std::int64_t& axis : axes) {
    axis = normalizeAxis(axis, rank);
    if (seen[axis]) fail("the axis {} is given twice", axis);
    seen[axis] = true;
  }
  return axes;
}

Dims broadcastShapes(const Dims& a, const Dims& b) {
  Dims result = a.size() >= b.size() ? a : b;
  const Dims& shorter = a.size() >= b.size() ? b : a;
  explainFailure([&] { return fmt::format("{} with {}", formatDims(a), formatDims(b)); },
                 [&] {
                   std::transform(
                       shorter.rbegin(), shorter.rend(), result.rbegin(), result.rbegin(),
                       [](const Dim& x, const Dim& y) {
                         if (!x.is(1) && !y.is(1)) SizeDemands::note(SizeDemands::Kind::Broadcast, x, y);
                         const Dim size = broadcast(x, y);
                         return size.isKnown() || !SizeDemands::isHopeful() ? size : (x.isKnown() ? x : y);
                       });
                 });
  return result;
}

Dim unify(const Dim& a, const Dim& b, std::string_view what) {
  if (a.differsFrom(b)) fail("{} differ: {} and {}", what, a.toString(), b.toString());
  SizeDemands::note(SizeDemands::Kind::Equal, a, b);
  return b.number() || !a.isKnown() ? b : a;
}

}  // namespace gw
