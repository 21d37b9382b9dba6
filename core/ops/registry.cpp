#include "core/ops/registry.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/ops/families.h"

namespace gw {
namespace {

constexpr std::int64_t kNewestMlOpset = 5;

}  // namespace

const OperatorRegistry& OperatorRegistry::standard() {
  static const OperatorRegistry kRegistry = [] {
    OperatorRegistry registry;
    addAllFamilies(registry);

    return registry;
  }();
  return kRegistry;
}

void OperatorRegistry::add(OperatorDefinition definition) {
  const Entry* known = entryOf(definition.domain, definition.name);
  Entry& entry =
      known ? const_cast<Entry&>(*known)
            : entries_.emplace(definition.name, Entry{{}, {definition.name, definition.bases}})->second;
  entry.definitions.push_back(std::move(definition));
}

const OperatorRegistry::Entry* OperatorRegistry::entryOf(std::string_view domain,
                                                         std::string_view name) const {
  for (auto [at, end] = entries_.equal_range(name); at != end; ++at) {
    if (at->second.definitions.front().domain == canonicalDomain(domain)) return &at->second;
  }
  return nullptr;
}

std::vector<const OperatorDefinition*> OperatorRegistry::all() const {
  std::vector<const OperatorDefinition*> definitions;
  for (const auto& [name, entry] : entries_) {
    for (const OperatorDefinition& definition : entry.definitions) definitions.push_back(&definition);
  }
  return definitions;
}

const OperatorDefinition* OperatorRegistry::find(std::string_view domain, std::string_view name) const {
  const Entry* entry = entryOf(domain, name);
  if (!entry) return nullptr;
  const auto standard = std::ranges::find(entry->definitions, false, &OperatorDefinition::isRuntimeSpecific);
  return standard == entry->definitions.end() ? &entry->definitions.front() : &*standard;
}

const OperatorClass* OperatorRegistry::classNamed(std::string_view name) const {
  if (const Entry* standard = entryOf("", name)) return &standard->operatorClass;
  if (const auto found = entries_.find(name); found != entries_.end()) return &found->second.operatorClass;
  const auto found = std::ranges::find(classes::all(), name, &OperatorClass::name);
  return found == classes::all().end() ? nullptr : *found;
}

BoundOperator OperatorRegistry::bind(std::string_view domain, std::string_view name,
                                     std::int64_t opset) const {
  const Entry* entry = entryOf(domain, name);
  BoundOperator bound;
  // A later opset may have changed any operator.
  const std::int64_t newest =
      domain == kMlDomain ? kNewestMlOpset : (domain == kRuntimeDomain ? 1 : kNewestOpset);
  if (!entry || opset > newest) return bound;
  for (const OperatorDefinition& definition : entry->definitions) {
    const auto after = std::ranges::upper_bound(definition.versions, opset);
    if (after != definition.versions.begin())
      bound = {&definition, &entry->operatorClass, opset, *std::prev(after)};
  }
  return bound;
}

BoundOperator OperatorRegistry::bind(const Node& node, const std::vector<Opset>& opsets) const {
  const BoundOperator bound = bind(node.domain, node.opType, versionOf(opsets, node.domain).value_or(0));
  for (int index = 0; bound.definition && index < bound.definition->requiredInputs; ++index) {
    if (!node.input(index)) return {};
  }
  return node.outputs.empty() ? BoundOperator() : bound;
}

void Family::add(std::string_view name, std::vector<int> versions, OperatorTraits own) const {
  if (!own.bases[0]) own.bases = shared.bases;
  if (own.inputs.data() == nullptr) own.inputs = shared.inputs;
  own.attributes.add(shared.attributes);
  if (!own.shapeRule) own.shapeRule = shared.shapeRule;
  if (!own.flops) own.flops = shared.flops;
  if (!own.kernel.prepare) own.kernel = shared.kernel;
  if (own.inPlaceInputs == 0) own.inPlaceInputs = shared.inPlaceInputs;
  if (!own.gradient.apply) own.gradient = shared.gradient;
  if (!own.upgrade) own.upgrade = shared.upgrade;
  own.isRuntimeSpecific = own.isRuntimeSpecific || shared.isRuntimeSpecific;
  const std::vector<std::string_view> inputs = splitText(own.inputs, ' ');
  // One that follows an optional input is asked for when it is read.
  const auto required =
      std::ranges::find_if(inputs,
                           [](std::string_view input) { return input.find('?') != std::string_view::npos; }) -
      inputs.begin();
  registry.add({std::move(own), domain, name, std::move(versions), static_cast<int>(required)});
}

std::string inputNameOf(const Model& model, const Node& node, std::size_t index) {
  const OperatorDefinition* definition = operatorOf(model, node).definition;
  const std::vector<std::string_view> names = splitText(definition ? definition->inputs : "", ' ');
  if (index >= names.size() || names[index].ends_with("...")) return fmt::format("input {}", index + 1);
  return std::string(names[index].substr(0, names[index].find('?')));
}

BoundOperator operatorOf(const Model& model, const Node& node, const std::vector<Opset>& opsets) {
  if (!model.calledFunction(node)) return OperatorRegistry::standard().bind(node, opsets);
  // Runtimes disagree on whether a function or the standard operator of the same name wins.
  const bool ambiguous = OperatorRegistry::standard().find(node.domain, node.opType) != nullptr;
  return {.operatorClass = ambiguous ? &classes::kUnknown : &classes::kFunctionCall};
}

}  // namespace gw
