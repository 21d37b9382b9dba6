#include "core/ops/operator_class.h"

#include <algorithm>

namespace gw {

bool OperatorClass::isA(const OperatorClass& other) const {
  return this == &other ||
         std::ranges::any_of(bases, [&](const OperatorClass* base) { return base && base->isA(other); });
}

std::vector<const OperatorClass*> OperatorClass::lineage() const {
  std::vector<const OperatorClass*> found{this};
  for (std::size_t next = 0; next < found.size(); ++next) {
    for (const OperatorClass* base : found[next]->bases) {
      if (base && std::ranges::count(found, base) == 0) found.push_back(base);
    }
  }
  return found;
}

std::span<const OperatorClass* const> classes::all() {
  static constexpr std::array kAll = {
      &kOperator,    &kElementwise,   &kActivation,    &kArithmetic,  &kLogic,        &kConversion,
      &kLayer,       &kConvolution,   &kMatrixProduct, &kRecurrent,   &kDataMovement, &kReshaping,
      &kIndexing,    &kNormalization, &kPooling,       &kReduction,   &kResampling,   &kShapeQuery,
      &kGenerator,   &kQuantization,  &kControlFlow,   &kClassicalMl, &kFunctionCall, &kUnknown,
      &kCommutative, &kAssociative,   &kIdempotent,    &kSelfInverse, &kRandom,       &kWeight,
      &kInvalid};
  return kAll;
}

}  // namespace gw
