#include "ui/graph/panes/graph_pane.h"

#include <QHBoxLayout>
#include <QLabel>

#include "core/base/text.h"
#include "core/graph/traversal.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/graph/document/selected.h"
#include "ui/graph/panes/coloring.h"

namespace gw {

GraphPane::GraphPane(GraphDocument& document, Side side)
    : document_(document),
      side_(side),
      canvas_(new GraphCanvas),
      total_(plainLabel({}, "muted")),
      removed_(plainLabel({}, "removed")),
      added_(plainLabel({}, "added")) {
  const bool isBefore = side == Side::Before;
  canvas_->setObjectName(isBefore ? "beforeCanvas" : "afterCanvas");
  canvas_->setAccessibleName(isBefore ? tr("Graph before reduction") : tr("Graph after reduction"));
  canvas_->setToolTipSource([this](int box) { return toolTipOf(box); });
  total_->setToolTip(
      tr("Counts the nodes of subgraphs, and a function's body at each call.\nConstants are drawn inside the "
         "nodes that read them."));

  QHBoxLayout* header = nullptr;
  QWidget* bar = headerBar({}, &header);
  bar->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  title_ = bar->findChild<QLabel*>();
  title_->setObjectName(isBefore ? "beforeTitle" : "afterTitle");
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->addWidget(column({bar, canvas_}));
  header->addWidget(total_, 1);
  header->addWidget(removed_);
  header->addWidget(added_);
  header->addSpacing(4);
  connect(&document.analysis(), &ModelAnalysis::shapesChanged, this, &GraphPane::showFacts);
  connect(&document, &GraphDocument::colorsChanged, this, &GraphPane::showHeat);
  connect(&document, &GraphDocument::recipeChanged, this, &GraphPane::showPlaceholder);
}

void GraphPane::showPlaceholder() {
  const Picture& picture = document_.picture(side_);
  QString waiting = document_.shownStage() == StageId::Reduced ? tr("Not reduced. Press F5 to reduce.")
                                                               : tr("Press F5 to start again.");
  if (!document_.obstacle().isEmpty()) waiting = document_.obstacle();
  if (document_.isReducing()) waiting = titleOfWork(document_.shownStage()) + "…";
  canvas_->setPlaceholder(picture.problem.empty() ? waiting : qt(picture.problem));
}

void GraphPane::showDocument(GraphCanvas::Transition transition) {
  const Picture& picture = document_.picture(side_);
  showPlaceholder();
  Scene scene = Scene::of(picture.drawing, document_.moment() ? &document_.moment()->provenance() : nullptr);
  scene.pinned =
      document_.before() ? document_.recipe().pinnedIn(document_.before()->model) : std::set<NodeId>();
  scene.selected = selectedBoxes(document_, side_);
  canvas_->setScene(std::move(scene), transition);
  showFacts();
  showHeat();
  showHeader();
}

/// A function's body has other shapes at each call, so it shows none.
void GraphPane::showFacts() {
  const auto isFunction = [&](const Place& place) {
    const Model& model = *document_.model(document_.moment() ? Side::After : Side::Before);
    return model.has(place.graph) && !model.graph(place.graph).parent;
  };
  if (std::ranges::any_of(document_.pictures().view.path, isFunction)) return canvas_->setFacts({}, {});
  canvas_->setFacts(document_.analysis().facts(side_), document_.analysis().facts(Side::After));
}

void GraphPane::showHeat() {
  if (canvas_->scene().drawing == document_.picture(side_).drawing)
    canvas_->setHeat(HeatScale(document_).heatOf(side_));
}

void GraphPane::showHeader() {
  const Moment* moment = document_.moment();
  const bool isOverlay = document_.pictures().view.isOverlay && moment;
  const bool isBefore = side_ == Side::Before;
  QString title = isBefore ? tr("Before") : tr("After");
  if (const StagedModelPtr staged = document_.staged(side_);
      staged && moment && document_.reduced()->isComparison()) {
    title = fontMetrics().elidedText(qt(staged->title()), Qt::ElideMiddle, 120);
  } else if (staged && (document_.shownStage() != StageId::Reduced || !document_.recipe().edits.empty())) {
    title = titleOfStage(staged->id());
  }
  title_->setText(isOverlay ? tr("Overlay") : title);

  total_->clear();
  if (document_.model(side_))
    total_->setText(qt(formatCount(
        (isBefore && !isOverlay ? document_.before()->statistics : moment->statistics()).nodes, "node")));
  if (isOverlay)
    total_->setText(qt(formatCount(document_.before()->statistics.nodes)) + " → " + total_->text());
  for (const Side side : {Side::Before, Side::After}) {
    std::int64_t count = 0;
    if (moment && (isOverlay || side == side_)) {
      forEachNode(*document_.model(side), Model::kMainGraph, [&](NodeId id) {
        if (side == Side::Before ? moment->provenance().removedBy(id) : moment->provenance().addedBy(id))
          ++count;
      });
    }
    QLabel* label = side == Side::Before ? removed_ : added_;
    label->setText(
        (side == Side::Before ? tr("− %1 removed") : tr("+ %1 added")).arg(qt(formatCount(count))));
    label->setVisible(count > 0);
  }
}

QString GraphPane::toolTipOf(int box) const {
  const Scene& scene = canvas_->scene();
  const Box& shown = scene.drawing->boxes[box];
  if (shown.port) return qt(shown.title);
  QStringList lines{qt(shown.title),
                    qt(shown.node ? document_.modelOf(shown.node).labelOf(shown.node) : shown.group),
                    HeatScale(document_).describe(shown, side_)};
  if (scene.pinned.contains(shown.node)) lines << tr("Pinned");
  if (scene.fateOf(box) == Fate::Removed) lines << tr("Removed");
  if (scene.fateOf(box) == Fate::Added) lines << tr("Added");
  if (scene.fateOf(box) == Fate::Changed) lines << tr("Kept, with other inputs or a rewritten subgraph");
  if (!shown.node || shown.hasBody) lines << tr("Double-click to open");
  lines.removeAll({});
  return lines.join('\n');
}

}  // namespace gw
