#include "ui/memory/memory_text.h"

#include <QObject>

#include "core/base/text.h"
#include "ui/common/text.h"
#include "ui/graph/document/graph_document.h"

namespace gw {

QString titleOf(Strategy strategy) {
  if (strategy == Strategy::Best) return QObject::tr("Best");
  return strategy == Strategy::GreedyBySize ? QObject::tr("Greedy by size") : QObject::tr("Append-only");
}

QString titleOf(RuntimeKind runtime) {
  return std::array{QObject::tr("Any runtime"), QObject::tr("TFLite Micro"), QObject::tr("Firmware")}.at(
      static_cast<std::size_t>(runtime));
}

QString titleOfModel(bool isOriginal, StageId stage) {
  if (stage == StageId::Compared || stage == StageId::Edited)
    return isOriginal ? QObject::tr("First model") : QObject::tr("Second model");
  if (stage > StageId::Reduced)
    return (isOriginal ? QObject::tr("Before %1") : QObject::tr("After %1"))
        .arg(titleOfWork(stage).toLower());
  return isOriginal ? QObject::tr("Before reduction") : QObject::tr("After reduction");
}

QString titleOf(Alternative alternative, const MemoryRecipe& recipe, StageId stage) {
  const PlanOptions& own = recipe.options;
  switch (alternative) {
    case Alternative::OtherModel:
      return titleOfModel(!recipe.plansOriginal, stage);
    case Alternative::OtherRuntime:
      return own.runtime == RuntimeKind::Any ? titleOf(RuntimeKind::Firmware)
                                             : QObject::tr("For any runtime");
    case Alternative::Views:
      return own.views ? QObject::tr("Without views") : QObject::tr("With views");
    case Alternative::InPlace:
      return own.inPlace ? QObject::tr("Nothing in place") : QObject::tr("Working in place");
    case Alternative::Reordering:
      return own.reorders ? QObject::tr("In the file's order") : QObject::tr("Nodes reordered");
    case Alternative::Search:
      return own.placement == Placement::Search ? QObject::tr("Without search") : QObject::tr("With search");
    case Alternative::KeptInputs:
      return own.keepsInputs ? QObject::tr("Inputs reused") : QObject::tr("Inputs kept intact");
    default:
      return titleOf(*recipe.varied(alternative).options.strategy());
  }
}

QString describeTensor(const MappedPlan& planned, std::size_t tensor) {
  const PlannedTensor& shown = planned.plan().tensors[tensor];
  QStringList lines{qt(shown.name)};
  if (shown.value) {
    const Model& model = *planned.subject.model;
    const NodeId producer = model.value(shown.value).producer;
    lines << qt(nameOf(shown.type) + ' ' + formatShape(shown.shape)) + ", " +
                 (producer ? QObject::tr("written by %1").arg(qt(model.node(producer).opType))
                           : QObject::tr("an input"));
  }
  lines << QObject::tr("%1 at offset %2")
               .arg(qt(formatCount(shown.bytes, "byte")), qt(formatCount(planned.plan().offsetOf(shown))));
  lines << QObject::tr("Steps %1 to %2").arg(qt(formatCount(shown.first)), qt(formatCount(shown.last)));
  if (shown.sharing != Sharing::None)
    lines << (shown.sharing == Sharing::View ? QObject::tr("A view of its input")
                                             : QObject::tr("Written over its input"));
  if (shown.inside) lines << QObject::tr("Inside this step's subgraph");
  if (shown.isDeclared) lines << QObject::tr("Its size rests on a shape that the file declares");
  return lines.join('\n');
}

QString describeStep(const MappedPlan& planned, std::int64_t step) {
  const QString number = QObject::tr("Step %1").arg(qt(formatCount(step)));
  const std::vector<NodeId>& order = planned.plan().order;
  return step >= 0 && step < std::ssize(order) && order[step]
             ? number + ": " + qt(planned.subject.model->describe(order[step]))
             : number;
}

QString verdictOn(const Plan& plan, std::int64_t budget, std::int64_t scratch) {
  const QString gap = qt(formatBytes(std::abs(budget - plan.arenaBytes())));
  const Fit fit = fitOf(plan, budget);
  if (fit == Fit::Fits && scratch > budget - plan.arenaBytes())
    return (plan.bookkeepingBytes
                ? QObject::tr("? The tensors fit, %1 to spare, but not with %2 of bookkeeping")
                : QObject::tr("✓ Fits, %1 to spare, but not with %2 of scratch"))
        .arg(gap, qt(formatBytes(scratch)));
  if (fit == Fit::Fits) return QObject::tr("✓ Fits, %1 to spare").arg(gap);
  if (fit == Fit::Unknown) return QObject::tr("? Not all is planned");
  return plan.unplanned.empty() ? QObject::tr("✗ %1 over").arg(gap)
                                : QObject::tr("✗ At least %1 over").arg(gap);
}

QString summaryOf(const Plan& plan) {
  QString arena = QObject::tr("Arena %1").arg(qt(formatBytes(plan.arenaBytes())));
  if (plan.unplanned.empty() && plan.options.runtime == RuntimeKind::Firmware)
    return QObject::tr("%1, flash %2").arg(arena, qt(formatBytes(*plan.weightBytes)));
  if (plan.unplanned.empty()) return arena;
  if (!plan.dimsToBind().empty()) return QObject::tr("Arena unknown until sizes are bound");
  return QObject::tr("%1, without %2")
      .arg(arena, qt(formatCount(std::ssize(plan.unplanned), "unplanned tensor")));
}

}  // namespace gw
