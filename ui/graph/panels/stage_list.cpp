#include "ui/graph/panels/stage_list.h"

#include <QAction>
#include <QHBoxLayout>
#include <QLabel>
#include <QPushButton>

#include "core/base/text.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"

namespace gw {

StageList::StageList(GraphDocument& document, QAction* quantize, QAction* fit) : document_(document) {
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(0, 0, 0, 4);
  layout->setSpacing(0);
  layout->addWidget(headerBar(tr("Stages")));
  layout->addSpacing(4);
  setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
  addRow(StageId::Reduced, nullptr);
  addRow(StageId::Quantized, quantize);
  addRow(StageId::Fitted, fit);
  connect(&document, &GraphDocument::recipeChanged, this, &StageList::refresh);
  connect(&document, &GraphDocument::reductionChanged, this, &StageList::refresh);
}

void StageList::addRow(StageId stage, QAction* start) {
  const Row row = rows_.emplace_back(
      Row{stage, new QPushButton(titleOfStage(stage)), plainLabel({}, "muted"), new QPushButton});
  row.title->setObjectName("show" + titleOfStage(stage));
  row.title->setProperty("role", "stage");
  row.title->setCheckable(true);
  row.title->setToolTip(tr("Show what this stage does"));
  row.toggle->setObjectName("toggle" + titleOfStage(stage));
  row.toggle->setProperty("role", "link");
  auto* line = new QWidget;
  auto* across = new QHBoxLayout(line);
  across->setContentsMargins(4, 0, 6, 0);
  across->addWidget(row.title, 1);
  across->addWidget(row.figure);
  across->addWidget(row.toggle);
  if (!start) across->addSpacing(4);
  row.toggle->setVisible(start != nullptr);
  layout()->addWidget(line);
  connect(row.title, &QPushButton::clicked, this, [this, stage, start] {
    isOn(stage) ? document_.showStage(stage) : start->trigger();
    refresh();
  });
  connect(row.toggle, &QPushButton::clicked, this,
          [this, stage, start] { isOn(stage) ? remove(stage) : start->trigger(); });
}

bool StageList::isOn(StageId stage) const {
  if (stage == StageId::Quantized) return document_.recipe().quantize.isOn;
  return stage == StageId::Reduced || document_.recipe().capacity;
}

void StageList::remove(StageId stage) {
  Recipe recipe = document_.recipe();
  if (stage == StageId::Quantized) recipe.quantize.isOn = false;
  if (stage == StageId::Fitted) recipe.capacity.reset();
  document_.setRecipe(std::move(recipe), tr("Remove Stage"));
}

void StageList::refresh() {
  setEnabled(!document_.isComparing());
  for (const Row& row : rows_) {
    const StagedModel* result =
        isOn(row.stage) && !document_.isComparing() ? document_.latest(row.stage) : nullptr;
    row.title->setChecked(document_.shownStage() == row.stage);
    row.toggle->setText(isOn(row.stage) ? "×" : tr("+ Add"));
    row.toggle->setToolTip(isOn(row.stage) ? tr("Remove this stage") : QString());
    row.figure->clear();
    if (!result) continue;
    const std::int64_t bytes = result->fit ? result->fit->arenaBytes : result->statistics.weightBytes;
    row.figure->setText(qt(row.stage == StageId::Reduced ? formatCount(result->statistics.nodes, "node")
                                                         : formatBytes(bytes)));
    row.figure->setToolTip(
        row.stage == StageId::Reduced ? QString() : (result->fit ? tr("The arena") : tr("The weights")));
  }
}

}  // namespace gw
