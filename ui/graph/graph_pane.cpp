#include "ui/graph/graph_pane.h"

#include <QHBoxLayout>
#include <QLabel>

#include "core/base/text.h"
#include "core/graph/traversal.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/graph/graph_canvas.h"

namespace gw {

GraphPane::GraphPane(GraphDocument& document, Side side)
    : document_(document),
      side_(side),
      canvas_(new GraphCanvas),
      total_(plainLabel({}, "muted")),
      marked_(plainLabel({}, side == Side::Before ? "removed" : "added")) {
  const bool isBefore = side == Side::Before;
  canvas_->setObjectName(isBefore ? "beforeCanvas" : "afterCanvas");
  canvas_->setAccessibleName(isBefore ? tr("Graph before reduction") : tr("Graph after reduction"));
  canvas_->setToolTipSource([this](int box) { return toolTipOf(box); });
  total_->setToolTip(
      tr("Counts the nodes of subgraphs, and a function's body at each call.\nConstants are drawn inside the "
         "nodes that read them."));
  marked_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  marked_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  marked_->setContentsMargins(0, 0, 4, 0);

  QHBoxLayout* header = nullptr;
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->addWidget(column({headerBar(isBefore ? tr("Before") : tr("After"), &header), canvas_}));
  header->addWidget(total_);
  header->addWidget(marked_, 1);
  connect(&document.analysis(), &ModelAnalysis::shapesChanged, this,
          [this] { canvas_->setFacts(document_.analysis().facts(side_)); });
}

void GraphPane::showDocument() {
  const QString& problem = document_.picture(side_).problem;
  const QString waiting = document_.isReducing() ? tr("Reducing…") : tr("Not reduced. Press F5 to reduce.");
  canvas_->setPlaceholder(problem.isEmpty() ? waiting : problem);
  canvas_->setScene(buildScene());
  showCounts();
}

Scene GraphPane::buildScene() const {
  Scene scene{.drawing = document_.picture(side_).drawing,
              .pinned = document_.recipe().reduce.pinnedNodes,
              .selected = document_.selectedBoxes(side_),
              .facts = document_.analysis().facts(side_)};
  if (!scene.drawing || !document_.stage()) return scene;
  const Provenance& provenance = document_.stage()->provenance();
  for (const Box& box : scene.drawing->boxes) {
    scene.changes.push_back(box.node ? provenance.changeOf(box.node) : Change::None);
    for (const BoxLine& line : box.lines) {
      if (line.constant && provenance.removedBy(line.constant)) scene.removedConstants.insert(line.constant);
    }
  }
  return scene;
}

void GraphPane::showCounts() {
  total_->clear();
  marked_->clear();
  const Model* model = document_.model(side_);
  const Stage* stage = document_.stage();
  if (!model) return;
  const bool isBefore = side_ == Side::Before;
  total_->setText(
      qt(formatCount((isBefore ? document_.opened()->statistics : stage->statistics()).nodes, "node")));
  if (!stage) return;
  std::int64_t count = 0;
  forEachNode(*model, Model::kMainGraph, [&](NodeId id) {
    if (isBefore ? stage->provenance().removedBy(id) : stage->provenance().addedBy(id)) ++count;
  });
  if (count > 0)
    marked_->setText((isBefore ? tr("− %1 removed") : tr("+ %1 added")).arg(qt(formatCount(count))));
}

QString GraphPane::toolTipOf(int box) const {
  const Box& shown = canvas_->scene().drawing->boxes[box];
  if (!shown.node) return qt(shown.title);
  QString text = qt(shown.title + '\n' + document_.model(side_)->labelOf(shown.node));
  const std::vector<Change>& changes = canvas_->scene().changes;
  const Change change = changes.empty() ? Change::None : changes[box];
  if (canvas_->scene().pinned.contains(shown.node)) text += tr("\nPinned");
  if (change == Change::Removed) text += tr("\nRemoved");
  if (change == Change::Added) text += tr("\nAdded");
  if (change == Change::Changed) text += tr("\nKept, with other inputs or a rewritten subgraph");
  return text;
}

}  // namespace gw
