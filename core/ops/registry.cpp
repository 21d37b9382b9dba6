#include "core/ops/registry.h"

#include <algorithm>
#include <stdexcept>

#include "core/ops/families/families.h"
#include "core/ops/training_domain.h"

namespace gw {
namespace {

constexpr std::int64_t kNewestMlOpset = 5;

}  // namespace

int OperatorDefinition::versionAt(std::int64_t opset) const {
  // A later opset may have changed any operator.
  if (opset > (domain == kMlDomain ? kNewestMlOpset : kNewestOpset)) return 0;
  const auto after = std::ranges::upper_bound(versions, opset);
  return after == versions.begin() ? 0 : *std::prev(after);
}

const OperatorRegistry& OperatorRegistry::standard() {
  static const OperatorRegistry kRegistry = [] {
    OperatorRegistry registry;
    addAllFamilies(registry);
    for (const auto add : {addActivationGradients, addLayerGradients, addTrainingLosses}) add(registry);
    return registry;
  }();
  return kRegistry;
}

void OperatorRegistry::add(OperatorDefinition definition) {
  const OperatorClass own{definition.name, definition.bases};
  if (!entries_.emplace(own.name, Entry{std::move(definition), own}).second) {
    throw std::logic_error(std::string(own.name) + " is defined twice");
  }
}

void OperatorRegistry::allowInPlace(int leadingInputs, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) entries_.at(name).definition.inPlaceInputs = leadingInputs;
}

const OperatorDefinition* OperatorRegistry::find(std::string_view domain, std::string_view name) const {
  const auto found = entries_.find(name);
  const bool matches = found != entries_.end() && found->second.definition.domain == canonicalDomain(domain);
  return matches ? &found->second.definition : nullptr;
}

const OperatorClass* OperatorRegistry::classNamed(std::string_view name) const {
  if (const auto found = entries_.find(name); found != entries_.end()) return &found->second.operatorClass;
  const auto found = std::ranges::find(classes::all(), name, &OperatorClass::name);
  return found == classes::all().end() ? nullptr : *found;
}

BoundOperator OperatorRegistry::bind(const Node& node, const std::vector<Opset>& opsets) const {
  const OperatorDefinition* definition = find(node.domain, node.opType);
  const std::int64_t opset = versionOf(opsets, node.domain).value_or(0);
  if (!definition || definition->versionAt(opset) == 0 || node.outputs.empty()) return {};
  for (int index = 0; index < definition->requiredInputs; ++index) {
    if (!node.input(index)) return {};
  }
  return {definition, classNamed(definition->name), opset};
}

BoundOperator operatorOf(const Model& model, const Node& node, const std::vector<Opset>& opsets) {
  if (!model.calledFunction(node)) return OperatorRegistry::standard().bind(node, opsets);
  // Runtimes disagree on whether a function or the standard operator of the same name wins.
  const bool ambiguous = OperatorRegistry::standard().find(node.domain, node.opType) != nullptr;
  return {.operatorClass = ambiguous ? &classes::kUnknown : &classes::kFunctionCall};
}

}  // namespace gw
