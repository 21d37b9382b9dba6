#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "core/ops/flops.h"

namespace gw {

/// A kind of operator. Each operator is a class of its own at the bottom of the hierarchy: Relu is an
/// Activation, which is Elementwise. Interfaces such as Commutative are classes that cut across it.
/// Classes are compared by address.
struct OperatorClass {
  using Bases = std::array<const OperatorClass*, 4>;

  std::string_view name;
  /// The parent first, then interfaces.
  Bases bases{};
  /// What its operators usually cost.
  FlopsRule usualFlops = nullptr;

  bool isA(const OperatorClass& other) const;

  /// This class and everything above it, nearest first, each once.
  std::vector<const OperatorClass*> lineage() const;
};

namespace classes {

inline constexpr OperatorClass kOperator{"Operator"};

inline constexpr OperatorClass kElementwise{"Elementwise", {&kOperator}, flops::perResult<1>};
inline constexpr OperatorClass kActivation{"Activation", {&kElementwise}};
inline constexpr OperatorClass kArithmetic{"Arithmetic", {&kElementwise}};
inline constexpr OperatorClass kLogic{"Logic", {&kElementwise}};
inline constexpr OperatorClass kConversion{"Conversion", {&kElementwise}, flops::none};

inline constexpr OperatorClass kLayer{"Layer", {&kOperator}};
inline constexpr OperatorClass kConvolution{"Convolution", {&kLayer}};
inline constexpr OperatorClass kMatrixProduct{"MatrixProduct", {&kLayer}};
inline constexpr OperatorClass kRecurrent{"Recurrent", {&kLayer}};

inline constexpr OperatorClass kDataMovement{"DataMovement", {&kOperator}, flops::none};
/// Keeps the elements and their order.
inline constexpr OperatorClass kReshaping{"Reshaping", {&kDataMovement}};
inline constexpr OperatorClass kIndexing{"Indexing", {&kDataMovement}};

inline constexpr OperatorClass kNormalization{"Normalization", {&kOperator}, flops::perResult<5>};
inline constexpr OperatorClass kPooling{"Pooling", {&kOperator}, flops::pool};
inline constexpr OperatorClass kReduction{"Reduction", {&kOperator}, flops::perInput};
inline constexpr OperatorClass kResampling{"Resampling", {&kOperator}};
inline constexpr OperatorClass kShapeQuery{"ShapeQuery", {&kOperator}, flops::none};
inline constexpr OperatorClass kGenerator{"Generator", {&kOperator}, flops::none};
inline constexpr OperatorClass kQuantization{"Quantization", {&kOperator}, flops::perResult<2>};
inline constexpr OperatorClass kControlFlow{"ControlFlow", {&kOperator}};
inline constexpr OperatorClass kClassicalMl{"ClassicalMl", {&kOperator}};
inline constexpr OperatorClass kFunctionCall{"FunctionCall", {&kOperator}};
/// Has no definition at the model's opset, so nothing may be assumed about it.
inline constexpr OperatorClass kUnknown{"Unknown", {&kOperator}};

inline constexpr OperatorClass kCommutative{"Commutative"};
/// Takes any number of inputs, and f(f(a, b), c) is f(a, b, c) bit for bit.
inline constexpr OperatorClass kAssociative{"Associative"};
/// f(f(x)) is f(x).
inline constexpr OperatorClass kIdempotent{"Idempotent"};
/// f(f(x)) is x.
inline constexpr OperatorClass kSelfInverse{"SelfInverse"};
/// Two runs may give different results.
inline constexpr OperatorClass kRandom{"Random"};

/// Not an operator: rules attached to it are given initializers.
inline constexpr OperatorClass kWeight{"Weight"};

/// Stands in for the class of a node whose inputs contradict it, so that no ordinary rule sees that node.
inline constexpr OperatorClass kInvalid{"Invalid"};

std::span<const OperatorClass* const> all();

}  // namespace classes
}  // namespace gw
