#include "core/memory/plan_export.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "core/base/text.h"
#include "core/graph/traversal.h"
#include "core/memory/c_text.h"

namespace gw {
namespace {

/// Each step's node by its index in the model's file. A reduced model has no file yet, and saves in sorted
/// order.
Ints nodeIndices(const Plan& plan, const PlanContext& context) {
  // The steps of firmware are its calls.
  if (!context.model || plan.options.runtime == RuntimeKind::Firmware) return {};
  const Model& model = *context.model;
  const std::vector<NodeId> sorted = sortedNodes(model);
  const bool isAsRead = sorted.size() == model.graph().nodes.size();
  std::unordered_map<NodeId, std::int64_t> indices;
  for (const NodeId id : sorted)
    indices.emplace(id, isAsRead ? model.node(id).position : std::ssize(indices));
  Ints order;
  order.reserve(plan.order.size());
  for (const NodeId id : plan.order) order.push_back(indices.at(id));
  return order;
}

}  // namespace

std::string formatPlanJson(const Plan& plan, const PlanContext& context) {
  using Json = nlohmann::ordered_json;
  const auto orNull = [](const std::optional<std::int64_t>& bytes) { return bytes ? Json(*bytes) : Json(); };
  Json tensors = Json::array();

  for (const PlannedTensor& tensor : plan.tensors) {
    Json& entry = tensors.emplace_back(Json{{"name", tensor.name},
                                            {"offset", plan.offsetOf(tensor)},
                                            {"bytes", tensor.bytes},
                                            {"first", tensor.first},
                                            {"last", tensor.last}});
    if (tensor.sharing != Sharing::None)
      entry["sharing"] = tensor.sharing == Sharing::View ? "view" : "in_place";
    if (tensor.inside) entry["in_subgraph"] = true;
    if (tensor.isDeclared) entry["declared"] = true;
  }
  Json unplanned = Json::array();
  for (const UnplannedTensor& tensor : plan.unplanned) unplanned.push_back(tensor.name);
  Json whole{{"format", "graphwright-plan"},
             {"version", kPlanFormatVersion},
             {"subject", context.subject},
             {"arena_bytes", plan.arenaBytes()},
             {"lower_bound_bytes", plan.packing.lowerBound},
             {"alignment", plan.options.alignment},
             {"weight_bytes", orNull(plan.weightBytes)},
             {"scratch_bytes", orNull(context.scratchBytes)},
             {"order", nodeIndices(plan, context)},
             {"tensors", std::move(tensors)},
             {"unplanned", std::move(unplanned)},
             {"bind", plan.dimsToBind()}};
  whole["runtime"] = kRuntimeNames.at(static_cast<std::size_t>(plan.options.runtime));
  if (plan.bookkeepingBytes) whole["estimated_bookkeeping_bytes"] = *plan.bookkeepingBytes;
  return whole.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string formatPlanHeader(const Plan& plan, const PlanContext& context, std::string_view prefix) {
  std::string own = macroWords(prefix);
  if (own.empty() || own.front() <= '9') own = macroWords("plan_" + own);
  std::string text = fmt::format(
      "/* Tensor arena of {}, planned by Graphwright. */\n#ifndef {}_ARENA_H\n#define {}_ARENA_H\n\n",
      cString(withPlainTimes(context.subject)), own, own);
  const auto define = [&](std::string_view name, std::int64_t number) {
    text += fmt::format("#define {}_{} {}\n", own, name, number);
  };
  std::int64_t alignment = plan.options.alignment;
  for (const Buffer& buffer : plan.buffers) alignment = std::max(alignment, buffer.alignment);
  define("FORMAT_VERSION", kPlanFormatVersion);
  define("ARENA_BYTES", plan.arenaBytes());
  define("ARENA_ALIGNMENT", alignment);
  define("UNPLANNED_TENSORS", std::ssize(plan.unplanned));
  for (const UnplannedTensor& tensor : plan.unplanned)
    text += fmt::format("/* Unplanned: {} */\n", cString(tensor.name));

  if (const Ints order = nodeIndices(plan, context); !order.empty()) {
    text +=
        "\n/* The offsets hold only if the nodes run in this order, given by their indices in the planned "
        "model.\n   A model that was saved in planned order has them in this order already. */\n";
    define("NODES", std::ssize(order));
    text += fmt::format("#define {}_NODE_ORDER {{", own);
    for (std::size_t step = 0; step < order.size(); ++step)
      text += fmt::format("{}{},", step % 16 == 0 ? " \\\n  " : " ", order[step]);
    text += " \\\n}\n";
  }

  std::unordered_set<std::string> taken;
  std::unordered_map<std::string, int> repeats;
  for (const PlannedTensor& tensor : plan.tensors) {
    const std::string words = macroWords(tensor.name).empty() ? "TENSOR" : macroWords(tensor.name);
    std::string name = words;
    while (!taken.insert(name).second) name = fmt::format("{}_{}", words, ++repeats[words] + 1);
    const char* sharing = tensor.sharing == Sharing::View ? ", a view" : ", in place";
    text += fmt::format("\n/* {}, steps {} to {}{} */\n", cString(tensor.name), tensor.first, tensor.last,
                        tensor.sharing == Sharing::None ? "" : sharing);
    define("OFFSET_" + name, plan.offsetOf(tensor));
    define("SIZE_" + name, tensor.bytes);
  }
  return text + "\n#endif\n";
}

}  // namespace gw
