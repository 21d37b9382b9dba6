#include <cmath>
#include <concepts>

#include "core/ops/families/element_rule.h"
#include "core/ops/families/families.h"
#include "core/ops/families/numeric.h"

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

void isInfinite(Execution& op) {
  const bool negative = op.node().flag("detect_negative", true);
  const bool positive = op.node().flag("detect_positive", true);
  mapUnary(op.input(0), op.output(),
           [=](std::floating_point auto x) { return std::isinf(x) && (x < 0 ? negative : positive); });
}

void bitShift(Execution& op) {
  const bool left = op.node().required<std::string>("direction") == "LEFT";
  const auto width = static_cast<std::uint64_t>(bitsOf(op.type(0)));
  mapBinary(op.input(0), op.input(1), op.output(), [=](std::unsigned_integral auto x, auto by) {
    if (by >= width) fail("shifting by {} bits is undefined", by);
    return left ? x << by : x >> by;
  });
}

}  // namespace

void addLogic(OperatorRegistry& ops) {
  const auto addTest = [&](std::string_view name, std::vector<int> versions, ElementFunction symbolic,
                           Kernel kernel, const OperatorClass* interface = nullptr) {
    ops.add({name,
             std::move(versions),
             {&kLogic, interface},
             2,
             withType(ElementType::Bool, broadcastFollowing(std::move(symbolic))),
             std::move(kernel)});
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
    ops.add({name,
             {since},
             {&kLogic, &kCommutative},
             2,
             broadcastOfInputs,
             binaryKernel([=](std::integral auto a, auto b) { return function(a, b); })});
  };
  addOnIntegers("And", 7, std::bit_and<>());
  addOnIntegers("Or", 7, std::bit_or<>());
  addOnIntegers("Xor", 7, std::bit_xor<>());
  addOnIntegers("BitwiseAnd", 18, std::bit_and<>());
  addOnIntegers("BitwiseOr", 18, std::bit_or<>());
  addOnIntegers("BitwiseXor", 18, std::bit_xor<>());
  ops.add({"Not",
           {1},
           {&kLogic, &kSelfInverse},
           1,
           broadcastFollowing([](const Dims& x) { return 1 - x[0]; }),
           unaryKernel([](std::integral auto x) { return x == 0; })});
  ops.add({"BitwiseNot",
           {18},
           {&kLogic, &kSelfInverse},
           1,
           sameShapeAsInput,
           unaryKernel([](std::integral auto x) { return ~x; })});
  ops.add({"BitShift", {11}, {&kLogic}, 2, broadcastOfInputs, bitShift});
  ops.add({"IsNaN",
           {9, 13, 20},
           {&kLogic},
           1,
           withType(ElementType::Bool, sameShapeAsInput),
           unaryKernel([](std::floating_point auto x) { return std::isnan(x); })});
  ops.add({"IsInf", {10, 20}, {&kLogic}, 1, withType(ElementType::Bool, sameShapeAsInput), isInfinite});
  ops.add({"Where", {9, 16}, {&kLogic}, 3, inferWhere, where});
  ops.allowInPlace(1, {"Not"});
  ops.allowInPlace(2, {"And", "Or", "Xor"});
  ops.allowInPlace(3, {"Where"});
}

}  // namespace gw
