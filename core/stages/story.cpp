#include "core/stages/story.h"

#include <span>
#include <tuple>

#include "core/base/text.h"
#include "core/compare/pairing.h"
#include "core/edit/typed_text.h"
#include "core/ops/registry.h"

namespace gw {
namespace {

constexpr const char* kBookkeeping = "Bookkeeping";

/// Constants go without saying beside other nodes.
std::vector<NodeId> withoutConstants(const Model& model, std::vector<NodeId> nodes) {
  std::erase_if(nodes, [&](NodeId id) { return model.node(id).is("Constant"); });
  return nodes;
}

std::string operatorsOf(const Model& model, const std::vector<NodeId>& nodes) {
  constexpr std::size_t kMostNamed = 3;
  const auto operatorOfNode = [&](NodeId id) { return model.node(id).opType; };
  if (nodes.size() <= kMostNamed) return join(nodes, " + ", operatorOfNode);
  return fmt::format("{} + {} more", join(std::span(nodes).first(kMostNamed - 1), " + ", operatorOfNode),
                     nodes.size() - kMostNamed + 1);
}

std::string whatDiffers(const Model& first, const Node& a, const Model& second, const Node& b) {
  constexpr std::size_t kLongestValue = 24;
  std::vector<std::string> parts;
  std::set<std::string> names;
  for (const Node* node : {&a, &b})
    std::ranges::transform(node->attributes, std::inserter(names, names.end()), &Attribute::name);
  for (const std::string& name : names) {
    const Attribute* old = a.findAttribute(name);
    const Attribute* now = b.findAttribute(name);
    if (old && now && (old->hasSameContent(*now) || !old->subgraphs().empty())) continue;
    const auto textOf = [](const Attribute* one) {
      return one ? formatAttribute(one->content).value_or("") : "default";
    };
    const bool isShort =
        !textOf(old).empty() && std::max(textOf(old).size(), textOf(now).size()) <= kLongestValue;
    parts.push_back(isShort ? fmt::format("{} {} → {}", name, textOf(old), textOf(now)) : "other " + name);
  }
  for (std::size_t index = 0; index < std::max(a.inputs.size(), b.inputs.size()); ++index) {
    const StoredTensorPtr old = fixedTensorOf(first, a.input(index));
    const StoredTensorPtr now = fixedTensorOf(second, b.input(index));
    const std::string role = inputNameOf(first, a, index);
    if (!a.input(index) != !b.input(index)) {
      parts.push_back((a.input(index) ? "without " : "with ") + role);
    } else if (now && (!old || (old != now && old->tensor != now->tensor))) {
      parts.push_back(fmt::format("{} constant {}", old ? "other" : "now a", role));
    }
  }
  if (a.outputs.size() != b.outputs.size()) parts.push_back(formatCount(std::ssize(b.outputs), "result"));
  return parts.empty() ? "other inputs" : join(parts, ", ");
}

/// "layer.#/attention"
std::string withoutNumbers(const std::string& name) {
  std::string pattern;
  for (const char letter : name) {
    if (letter < '0' || letter > '9') {
      pattern += letter;
    } else if (!pattern.ends_with('#')) {
      pattern += '#';
    }
  }
  return pattern == "#" ? "" : pattern;
}

class Storyteller {
 public:
  explicit Storyteller(const StagedModel& staged) : staged_(staged) {}

  Story tell(const Progress& progress) {
    for (std::size_t index = 0; index < staged_.journal.size(); ++index) {
      progress.throwIfCancelled();
      tellRewrite(index);
    }
    for (const auto& [node, misses] : std::map(staged_.nearMisses.begin(), staged_.nearMisses.end())) {
      for (const NearMiss& miss : misses) tellNearMiss(node, miss);
    }
    for (int row = 0; row < std::ssize(story_.rows); ++row) absorbSoleChild(row);
    if (staged_.id() != StageId::Edited && staged_.id() != StageId::Fitted) {
      std::ranges::stable_sort(story_.top, std::greater<>(), [&](int index) {
        const StoryRow& row = story_.rows[index];
        return std::tuple(row.count > 0, row.title != kBookkeeping,
                          staged_.isComparison() ? 0 : row.savedNodes, row.count);
      });
    }
    story_.rowOfRewrite.resize(staged_.journal.size());
    for (int place = 0; const int row : story_.top) {
      const std::size_t first = story_.steps.size();
      listSteps(row, place++);
      if (story_.rows[row].title == kBookkeeping) story_.steps.resize(first + 1);
    }
    return std::move(story_);
  }

 private:
  int addRow(int parent, StoryRow row) {
    row.parent = parent;
    (parent < 0 ? story_.top : story_.rows[parent].children).push_back(static_cast<int>(story_.rows.size()));
    story_.rows.push_back(std::move(row));
    return static_cast<int>(story_.rows.size()) - 1;
  }

  int rowFor(int parent, const std::string& title, const std::string& name = {}) {
    const auto [entry, isNew] = known_.try_emplace({parent, title, name});
    if (isNew) entry->second = addRow(parent, {title, name});
    return entry->second;
  }

  void tellRewrite(std::size_t index) {
    const Rewrite& rewrite = staged_.journal[index];
    const std::string effect = effectOf(staged_, rewrite);
    const std::string name = subjectOf(staged_.model, rewrite);
    const RuleInfo* rule = findRule(standardSets(), rewrite.rule);
    int row = -1;
    if (staged_.id() == StageId::Edited || staged_.id() == StageId::Fitted ||
        (staged_.id() == StageId::Quantized && !rewrite.subject.node)) {
      row = addRow(-1, {rewrite.rule, effect});
    } else if (staged_.isComparison()) {
      const bool isBookkeeping = withoutConstants(staged_.model, rewrite.removedNodes()).empty() &&
                                 withoutConstants(staged_.model, rewrite.addedNodes()).empty();
      const std::string title = rewrite.rule == "Replaced" ? effect : effect + ' ' + lowerCase(rewrite.rule);
      row = addRow(rowFor(isBookkeeping ? rowFor(-1, kBookkeeping) : -1, title), {{}, name});
    } else if (rule && rule->isBookkeeping) {
      row = addRow(rowFor(rowFor(-1, kBookkeeping), rule->title), {{}, name});
    } else {
      row = addRow(rowFor(rowFor(-1, titleOfRule(rewrite.rule)), effect, withoutNumbers(name)), {{}, name});
    }
    story_.rows[row].rewrite = index;
    const std::int64_t saved = staged_.id() == StageId::Quantized
                                   ? 0
                                   : std::ssize(rewrite.removedNodes()) - std::ssize(rewrite.addedNodes());
    for (; row >= 0; row = story_.rows[row].parent) {
      ++story_.rows[row].count;
      story_.rows[row].savedNodes += saved;
    }
  }

  void tellNearMiss(NodeId node, const NearMiss& miss) {
    if (miss.rule.empty()) return;
    int row = addRow(rowFor(rowFor(-1, titleOfRule(miss.rule)), "Stayed, because " + miss.reason),
                     {.name = staged_.model.labelOf(node), .stayed = node});
    for (; row >= 0; row = story_.rows[row].parent) ++story_.rows[row].nearMisses;
  }

  /// What happened once needs no row that opens, except under its rule.
  void absorbSoleChild(int index) {
    StoryRow& row = story_.rows[index];
    if (row.children.size() != 1 || !story_.rows[row.children[0]].title.empty()) return;
    const StoryRow& child = story_.rows[row.children[0]];
    row.name = child.name;
    row.rewrite = child.rewrite;
    row.stayed = child.stayed;
    row.children.clear();
  }

  void listSteps(int index, int place) {
    StoryRow& row = story_.rows[index];
    row.place = place;
    std::ranges::stable_sort(row.children, std::greater<>(),
                             [&](int child) { return story_.rows[child].count; });
    if (row.rewrite) story_.rowOfRewrite[story_.steps.emplace_back(*row.rewrite)] = index;
    for (int child = 0; child < std::ssize(row.children); ++child) listSteps(row.children[child], child);
  }

  const StagedModel& staged_;
  Story story_;
  std::map<std::tuple<int, std::string, std::string>, int> known_;
};

}  // namespace

Story storyOf(const StagedModel& staged, const Progress& progress) {
  return Storyteller(staged).tell(progress);
}

std::vector<std::size_t> timelineStops(const StagedModel& staged) {
  std::vector<std::size_t> stops{0};
  for (std::size_t count = 1; count <= staged.journal.size(); ++count) {
    const RuleInfo* rule = findRule(standardSets(), staged.journal[count - 1].rule);
    if (!rule || !rule->isBookkeeping || count == staged.journal.size()) stops.push_back(count);
  }
  return stops;
}

std::string titleOfRule(const std::string& name) {
  const RuleInfo* rule = findRule(standardSets(), name);
  return rule ? rule->title : name;
}

std::string subjectOf(const Model& model, const Rewrite& rewrite) {
  if (rewrite.subject.node) return model.labelOf(rewrite.subject.node);
  return rewrite.subject.weight ? model.value(rewrite.subject.weight).name : std::string();
}

std::string effectOf(const StagedModel& staged, const Rewrite& rewrite) {
  if (rewrite.subject.weight) return "Weight";
  const Model& model = staged.model;
  // What converts between types comes and goes with every layer.
  if (staged.id() == StageId::Quantized)
    return rewrite.subject.node ? model.node(rewrite.subject.node).opType : "";
  if (staged.id() == StageId::Fitted)
    return fmt::format("{} into {}", formatCount(std::ssize(rewrite.removedNodes()), "node"),
                       formatCount(std::ssize(rewrite.addedNodes())));
  std::vector<NodeId> removed = withoutConstants(model, rewrite.removedNodes());
  std::vector<NodeId> added = withoutConstants(model, rewrite.addedNodes());
  if (removed.empty() && added.empty())
    std::tie(removed, added) = std::pair(rewrite.removedNodes(), rewrite.addedNodes());
  std::ranges::stable_sort(removed, {}, [&](NodeId id) { return model.node(id).position; });
  const auto isTwin = [&](NodeId a, NodeId b) { return model.node(a).opType == model.node(b).opType; };
  if (!removed.empty() && std::ranges::equal(removed, added, isTwin)) {
    const Model& first = staged.input->model.has(removed[0]) ? staged.input->model : model;
    return operatorsOf(model, removed) + ": " +
           whatDiffers(first, first.node(removed[0]), model, model.node(added[0]));
  }
  const std::string before = operatorsOf(model, removed);
  const std::string after =
      added.empty() && !rewrite.addedWeights().empty() ? "weight" : operatorsOf(model, added);
  if (before.empty() && after.empty())
    return rewrite.rewiredNodes().empty() ? ""
                                          : operatorsOf(model, rewrite.rewiredNodes()) + ": other inputs";
  return before.empty() || after.empty() ? before + after : before + " → " + after;
}

}  // namespace gw
