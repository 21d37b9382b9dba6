#include "ui/graph/panels/rewrite_text.h"

#include <QObject>

#include "core/base/text.h"
#include "core/reduce/rules/standard_sets.h"
#include "ui/common/text.h"

namespace gw {
namespace {

std::string operatorsOf(const Model& model, const std::vector<NodeId>& nodes) {
  if (nodes.size() > 3) return formatCount(std::ssize(nodes), "node");
  return join(nodes, " + ", [&](NodeId id) { return model.node(id).opType; });
}

}  // namespace

QString titleOfRule(const std::string& name) {
  const RuleInfo* rule = findRule(standardSets(), name);
  return qt(rule ? rule->title : name);
}

QString nounOfEntries(const StagedModel& staged) {
  if (staged.isComparison()) return QObject::tr("Difference");
  return staged.id() == StageId::Edited ? QObject::tr("Edit") : QObject::tr("Rewrite");
}

QString subjectOf(const Model& model, const Rewrite& rewrite) {
  if (!rewrite.subject.node && !rewrite.subject.weight) return {};
  return qt(rewrite.subject.node ? model.labelOf(rewrite.subject.node)
                                 : model.value(rewrite.subject.weight).name);
}

QString effectOf(const Model& model, const Rewrite& rewrite) {
  if (rewrite.subject.weight) return QObject::tr("Weight");
  const QString before = qt(operatorsOf(model, rewrite.removedNodes()));
  QString after = qt(operatorsOf(model, rewrite.addedNodes()));
  if (after.isEmpty() && !rewrite.addedWeights().empty()) after = QObject::tr("weight");
  if (before.isEmpty()) return after;
  return after.isEmpty() ? before : before + " → " + after;
}

}  // namespace gw
