#include <cmath>
#include <concepts>

#include "core/ops/families.h"
#include "core/ops/gradients/rules.h"
#include "core/ops/support/element_rule.h"
#include "core/ops/support/numeric.h"

namespace gw {
namespace {

using namespace classes;

Dim truth(bool provenTrue, bool provenFalse) {
  return provenTrue || provenFalse ? Dim(provenTrue ? 1 : 0) : Dim();
}

Dim isAtLeast(const Dim& a, const Dim& b) {
  return truth(a.isAtLeast(b), b.isAtLeast(a + 1));
}

void equal(Execution& op) {
  if (op.type(0) != ElementType::String)
    return mapBinary(op.input(0), op.input(1), op.output(), std::equal_to<>());
  const auto spread = [&](const Tensor& operand) {
    Tensor wide = Tensor::allocate(ElementType::String, op.outputShape());
    copyStrided(operand, 0, broadcastStrides(operand.shape(), wide.shape()), wide.shape(), wide);
    return wide;
  };
  const Tensor a = spread(op.input(0));
  const Tensor b = spread(op.input(1));
  std::ranges::transform(a.values<std::string>(), b.values<std::string>(),
                         op.output().writable<bool>().begin(), std::equal_to<>());
}

void inferWhere(Inference& op) {
  op.setType(0, op.type(1) != ElementType::Undefined ? op.type(1) : op.type(2));
  broadcastOfInputs(op);
  followElements(op, [](const Dims& x) {
    if (x[0].number()) return x[0].is(0) ? x[2] : x[1];
    return x[1].equals(x[2]) ? x[1] : Dim();
  });
}

void where(Execution& op) {
  if (op.type(0) != ElementType::Bool || op.type(1) != op.type(2))
    fail("needs a bool condition and two choices of one type");
  const Shape& shape = op.output().shape();
  const auto stridesOfInput = [&](int input) { return broadcastStrides(op.input(input).shape(), shape); };
  visitStorage(op.type(1), [&]<class T>(const T&) {
    const char* condition = op.input(0).bytes().data();
    const auto* yes = static_cast<const T*>(op.input(1).data());
    const auto* no = static_cast<const T*>(op.input(2).data());
    auto* out = static_cast<T*>(op.output().writableData());
    forEachRun<3>(shape, {stridesOfInput(0), stridesOfInput(1), stridesOfInput(2)}, [&](const Run<3> run) {
      for (std::int64_t i = 0; i < run.count; ++i) {
        const auto at = [&](int input) { return run.source[input] + i * run.step[input]; };
        out[run.target + i] = condition[at(0)] != 0 ? yes[at(1)] : no[at(2)];
      }
    });
  });
}

Step isInfinite(const Preparation& node) {
  const bool negative = node.flag("detect_negative");
  const bool positive = node.flag("detect_positive");
  return [=](Execution& op) {
    mapUnary(op.input(0), op.output(),
             [=](std::floating_point auto x) { return std::isinf(x) && (x < 0 ? negative : positive); });
  };
}

Step bitShift(const Preparation& node) {
  const bool left = node.required<std::string>("direction") == "LEFT";
  const auto width = static_cast<std::uint64_t>(bitsOf(node.type(0)));
  return [=](Execution& op) {
    mapBinary(op.input(0), op.input(1), op.output(), [=](std::unsigned_integral auto x, auto by) {
      if (by >= width) fail("shifting by {} bits is undefined", by);
      return left ? x << by : x >> by;
    });
  };
}

}  // namespace

void addLogic(OperatorRegistry& ops) {
  const Family logic{ops, {.bases = {&kLogic}, .inputs = "a b", .shapeRule = broadcastOfInputs}};
  const auto addTest = [&](std::string_view name, std::vector<int> versions, ElementFunction symbolic,
                           Kernel kernel, const OperatorClass* interface = nullptr) {
    logic.add(name, std::move(versions),
              {.bases = {&kLogic, interface},
               .shapeRule = withType(ElementType::Bool, broadcastFollowing(std::move(symbolic))),
               .kernel = std::move(kernel)});
  };
  addTest(
      "Equal", {7, 11, 13, 19},
      [](const Dims& x) { return truth(x[0].equals(x[1]), x[0].differsFrom(x[1])); }, equal, &kCommutative);
  addTest(
      "Less", {7, 9, 13}, [](const Dims& x) { return isAtLeast(x[1], x[0] + 1); },
      binaryKernel(std::less<>()));
  addTest(
      "Greater", {7, 9, 13}, [](const Dims& x) { return isAtLeast(x[0], x[1] + 1); },
      binaryKernel(std::greater<>()));
  addTest(
      "LessOrEqual", {12, 16}, [](const Dims& x) { return isAtLeast(x[1], x[0]); },
      binaryKernel(std::less_equal<>()));
  addTest(
      "GreaterOrEqual", {12, 16}, [](const Dims& x) { return isAtLeast(x[0], x[1]); },
      binaryKernel(std::greater_equal<>()));

  const auto addOnIntegers = [&](std::string_view name, int since, auto function) {
    logic.add(name, {since},
              {.bases = {&kLogic, &kCommutative},
               .kernel = binaryKernel([=](std::integral auto a, auto b) { return function(a, b); }),
               .inPlaceInputs = name.starts_with("Bitwise") ? 0 : 2});
  };
  addOnIntegers("And", 7, std::bit_and<>());
  addOnIntegers("Or", 7, std::bit_or<>());
  addOnIntegers("Xor", 7, std::bit_xor<>());
  addOnIntegers("BitwiseAnd", 18, std::bit_and<>());
  addOnIntegers("BitwiseOr", 18, std::bit_or<>());
  addOnIntegers("BitwiseXor", 18, std::bit_xor<>());

  logic.add("BitShift", {11}, {.attributes = "direction: string", .kernel = bitShift});
  logic.add("Where", {9, 16},
            {.inputs = "condition then else",
             .shapeRule = inferWhere,
             .kernel = where,
             .inPlaceInputs = 3,
             .gradient = {gradients::choice, 3}});

  const Family inverses{ops,
                        {.bases = {&kLogic, &kSelfInverse}, .inputs = "a", .shapeRule = sameShapeAsInput}};
  inverses.add("Not", {1},
               {.shapeRule = broadcastFollowing([](const Dims& x) { return 1 - x[0]; }),
                .kernel = unaryKernel([](std::integral auto x) { return x == 0; }),
                .inPlaceInputs = 1});
  inverses.add("BitwiseNot", {18}, {.kernel = unaryKernel([](std::integral auto x) { return ~x; })});

  const Family tests{
      ops, {.bases = {&kLogic}, .inputs = "a", .shapeRule = withType(ElementType::Bool, sameShapeAsInput)}};
  tests.add("IsNaN", {9, 13, 20},
            {.kernel = unaryKernel([](std::floating_point auto x) { return std::isnan(x); })});
  tests.add("IsInf", {10, 20}, {.attributes = "detect_negative detect_positive = 1", .kernel = isInfinite});
}

}  // namespace gw
