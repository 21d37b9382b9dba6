#include "core/search/search.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/graph/traversal.h"

namespace gw {
namespace {

/// "[1, 3]" and "1×3" both become "x1x3x", so that only whole sizes match.
std::string shapeKey(const std::string& text) {
  constexpr std::string_view kSeparators = "x×,[] ";
  std::string key = "x";
  for (const char sign : lowerCase(text) + 'x') {
    const bool separates = kSeparators.find(sign) != std::string_view::npos;
    if (!separates || key.back() != 'x') key.push_back(separates ? 'x' : sign);
  }
  return key;
}

}  // namespace

std::vector<NodeId> findNodes(const Model& model, const FactTable* facts, const std::string& query) {
  const std::string words = lowerCase(trimmed(query));
  const std::string sizes = shapeKey(words);
  if (words.empty()) return {};
  const auto has = [&](const std::string& text) { return lowerCase(text).find(words) != std::string::npos; };
  const auto hasSizes = [&](const std::string& shape) {
    return sizes != "x" && shapeKey(shape).find(sizes) != std::string::npos;
  };
  const auto isWantedResult = [&](ValueId id) {
    return id && (has(model.value(id).name) ||
                  (facts && facts->of(id).shape && hasSizes(formatDims(*facts->of(id).shape))));
  };
  const auto isWantedWeight = [&](ValueId id) {
    return id && model.value(id).weight &&
           (has(model.value(id).name) || hasSizes(formatShape(model.value(id).weight->tensor.shape())));
  };
  std::vector<NodeId> nodes = sortedNodesWithSubgraphs(model);
  for (const Function& function : model.functions()) {
    if (function.present)
      std::ranges::copy(sortedNodesWithSubgraphs(model, function.body), std::back_inserter(nodes));
  }
  std::erase_if(nodes, [&](NodeId id) {
    const Node& node = model.node(id);
    // A Constant has no box, and shares its scope's name with thousands of others.
    if (node.is("Constant")) return words != "constant" && lowerCase(node.name) != words;
    return !has(node.opType) && !has(node.name) && std::ranges::none_of(node.outputs, isWantedResult) &&
           std::ranges::none_of(node.inputs, isWantedWeight);
  });
  return nodes;
}

}  // namespace gw
