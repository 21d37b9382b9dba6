#include "core/stages/runtime_profile.h"

#include <cmath>

#include "core/base/error.h"
#include "core/base/json.h"
#include "core/graph/traversal.h"

namespace gw {
namespace {

/// What a name may have been before the runtime's rewrites added to it, the longest first.
std::vector<std::string> stemsOf(std::string name) {
  if (name.starts_with("fused ")) name.erase(0, name.find(' ') + 1);
  std::vector<std::string> stems;
  for (int cuts = 0; cuts < 6 && !name.empty(); ++cuts) {
    stems.push_back(name);
    const std::size_t mark = name.find_last_of("_/");
    name.resize(mark == std::string::npos ? 0 : mark);
  }
  return stems;
}

/// A Conv that took in its activation is named after that.
NodeId mainNodeOf(const Model& model, NodeId named, const std::string& opType) {
  NodeId id = named;
  for (int step = 0; id && step < 4; ++step) {
    if (model.node(id).opType == opType) return id;
    id = model.node(id).input(0) ? model.value(model.node(id).input(0)).producer : NodeId();
  }
  return named;
}

}  // namespace

std::vector<ProfiledNode> parseRuntimeProfile(std::string_view text) {
  constexpr std::string_view kEnding = "_kernel_time";
  const Json root = parseJson(text);
  std::map<std::pair<std::string, std::string>, std::vector<double>> runs;
  for (std::size_t index = 0; root.is_array() && index < root.size(); ++index) {
    const std::string name = textOf(propertyOf(root[index], "name"));
    const Json* details = propertyOf(root[index], "args");
    const Json* duration = propertyOf(root[index], "dur");
    if (!name.ends_with(kEnding) || !details || !duration) continue;
    const double microseconds = numberOf(*duration, "a duration");
    if (!std::isfinite(microseconds) || microseconds < 0) fail("'{}' has no valid duration", name);
    runs[{name.substr(0, name.size() - kEnding.size()), textOf(propertyOf(*details, "op_name"))}].push_back(
        microseconds * 1e-6);
  }
  if (runs.empty())
    fail("it has no times of nodes. ONNX Runtime writes them when a session with enable_profiling has run");
  std::vector<ProfiledNode> nodes;
  for (auto& [node, times] : runs) {
    std::ranges::sort(times);
    nodes.push_back({node.first, node.second, times[(times.size() - 1) / 2]});
  }
  return nodes;
}

ProfileMatch matchProfile(const std::vector<ProfiledNode>& profile, const Model& model) {
  std::unordered_map<std::string, NodeId> byName;
  std::unordered_map<std::string, NodeId> byResult;
  // The runtime numbers the nodes that have no name, after it has taken out the Constants.
  int number = 0;
  for (const NodeId id : sortedNodes(model)) {
    const Node& node = model.node(id);
    if (node.name.empty() && !node.is("Constant"))
      byName.emplace(fmt::format("{}_{}", node.opType, number), id);
    number += node.is("Constant") ? 0 : 1;
  }
  forEachNode(model, Model::kMainGraph, [&](NodeId id) {
    const Node& node = model.node(id);
    if (!node.name.empty()) byName[node.name] = id;
    if (node.firstOutput()) byResult.emplace(model.value(node.firstOutput()).name, id);
  });
  const auto nodeOf = [&](const ProfiledNode& entry) {
    if (const auto exact = byName.find(entry.name); exact != byName.end())
      return entry.opType.find(model.node(exact->second).opType) != std::string::npos ? exact->second
                                                                                      : NodeId();
    const auto& names = entry.name.find("_nchwc") == std::string::npos ? byName : byResult;
    for (const std::string& stem : stemsOf(entry.name)) {
      // Exporters number equal names, so that is another node.
      const bool isSibling = entry.name.size() > stem.size() + 1 && entry.name.starts_with(stem) &&
                             std::isdigit(static_cast<unsigned char>(entry.name[stem.size() + 1])) != 0;
      if (const auto found = names.find(stem); found != names.end() && !isSibling)
        return mainNodeOf(model, found->second, entry.opType);
    }
    return NodeId();
  };
  ProfileMatch match;
  for (const ProfiledNode& entry : profile) {
    const NodeId id = nodeOf(entry);
    if (!id) continue;
    match.seconds[id] += entry.seconds;
    ++match.matched;
  }
  return match;
}

}  // namespace gw
