#include "ui/memory/maps_view.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPainter>
#include <QPushButton>
#include <QSplitter>
#include <QToolButton>

#include "core/base/text.h"
#include "ui/common/icons.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/memory/memory_text.h"

namespace gw {

class MapsView::LegendBar : public QFrame {
 public:
  LegendBar() {
    setProperty("role", "footer");
    setFixedHeight(26);
  }

  void setEntries(std::vector<LegendEntry> entries) {
    entries_ = std::move(entries);
    update();
  }

 protected:
  void paintEvent(QPaintEvent* event) override {
    QFrame::paintEvent(event);
    QPainter painter(this);
    paintLegend(painter, entries_, QRectF(rect()).adjusted(10, 1, 0, 0));
  }

 private:
  std::vector<LegendEntry> entries_;
};

MapsView::MapsView(MemoryDocument& document) : document_(document), legend_(new LegendBar) {
  QSplitter* maps = splitter("memoryMaps", Qt::Horizontal, {createPane(0), createPane(1)});
  maps->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  maps->setSizes({1000, 1000});
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->addWidget(column({createNotice(), maps, legend_}));

  connect(&document, &MemoryDocument::plansChanged, this, &MapsView::showPlans);
  connect(&document, &MemoryDocument::arenaRunChanged, this, &MapsView::showPlans);
  connect(&document.graph(), &GraphDocument::recipeChanged, this, &MapsView::showPlans);
  connect(&ThemeSwitch::instance(), &ThemeSwitch::changed, this, &MapsView::showPlans);
  connect(&document, &MemoryDocument::cursorChanged, this, &MapsView::showMarks);
  connect(&document, &MemoryDocument::selectionChanged, this, [this] {
    showMarks();
    const MapScene& scene = canvas().scene();
    if (!scene.selected.empty() && !canvas().hasFocus())
      canvas().reveal(scene.planned->plan().tensors[scene.selected.front()].first);
  });
  showPlans();
}

QWidget* MapsView::createPane(std::size_t side) {
  Pane& pane = panes_.at(side);
  QHBoxLayout* header = nullptr;
  pane.canvas = new MapCanvas;
  pane.canvas->setObjectName(side == 0 ? "memoryMap" : "besideMap");
  pane.whole = column({headerBar({}, &header), pane.canvas});
  pane.title = qobject_cast<QLabel*>(header->itemAt(0)->widget());
  pane.figures = new ElidedLabel("muted");
  pane.figures->setObjectName(side == 0 ? "planFigures" : "besideFigures");
  header->addWidget(pane.figures, 1);
  if (side == 1) {
    QAction* close = makeAction(this, "closeBeside", tr("Show One Plan"), {}, [this] {
      MemoryRecipe recipe = document_.recipe();
      recipe.shownBeside.reset();
      document_.setRecipe(recipe, tr("Show One Plan"));
    });
    close->setIcon(icon("close"));
    header->addWidget(toolButton(close));
  }

  MapCanvas* own = pane.canvas;
  connect(own, &MapCanvas::zoomChanged, this, [this, own, side] {
    const QSignalBlocker quiet(canvas(1 - side));
    canvas(1 - side).setZoom(own->zoom());
  });
  connect(own, &MapCanvas::tensorPicked, this, [this, own](std::optional<std::size_t> tensor) {
    document_.select(*own->scene().planned, tensor);
  });
  connect(own, &MapCanvas::stepPicked, &document_, &MemoryDocument::setCursor);
  connect(own, &MapCanvas::budgetReleased, this, &MapsView::shareScale);
  connect(own, &MapCanvas::budgetDragged, this, [this](std::int64_t bytes, int gesture) {
    MemoryRecipe recipe = document_.recipe();
    recipe.budget = bytes;
    document_.setRecipe(recipe, tr("Set Budget"), gesture);
  });
  return pane.whole;
}

QWidget* MapsView::createNotice() {
  notice_ = new QFrame;
  notice_->setProperty("role", "notice");
  noticeText_ = plainLabel();
  noticeText_->setObjectName("planNotice");
  noticeText_->setWordWrap(true);
  suggestion_ = new QPushButton;
  suggestion_->setObjectName("useSuggestedSizes");
  suggestion_->setProperty("role", "primary");
  connect(suggestion_, &QPushButton::clicked, this, [this] { document_.bindSizes(*document_.suggestion()); });
  auto* layout = new QHBoxLayout(notice_);
  layout->setContentsMargins(10, 6, 10, 6);
  layout->addWidget(noticeText_, 1);
  layout->addWidget(suggestion_);
  return notice_;
}

std::vector<MapScene> MapsView::scenes() const {
  std::vector<MapScene> shown;
  for (const Pane& pane : panes_) {
    if (pane.canvas->scene().planned) shown.push_back(pane.canvas->scene());
  }
  return shown;
}

QStringList MapsView::captions() const {
  return {panes_[0].title->text(), panes_[1].title->text()};
}

void MapsView::showPlans() {
  const MemoryRecipe& recipe = document_.recipe();
  const StageId stage = document_.graph().shownStage();
  if (!document_.planned()) canvas().setZoom({});
  if (document_.isCurrent() || document_.isInterim()) {
    const std::optional<Strategy> strategy = recipe.options.strategy();
    QString title = strategy ? titleOf(*strategy) : tr("Your runtime");
    if (recipe.options.runtime != RuntimeKind::Any && !document_.list())
      title = titleOf(recipe.options.runtime);
    if (recipe.shownBeside == Alternative::OtherModel && document_.beside())
      title = titleOfModel(recipe.plansOriginal, stage);
    panes_[0].title->setText(title);
    if (recipe.shownBeside) panes_[1].title->setText(titleOf(*recipe.shownBeside, recipe, stage));
  }
  for (const std::size_t side : {0, 1}) {
    const std::shared_ptr<const MappedPlan>& planned = side == 0 ? document_.planned() : document_.beside();
    // The few tensors whose sizes need no binding would pass for the whole.
    const bool isDrawable =
        planned && planned->plan().arenaBytes() > 0 && planned->plan().dimsToBind().empty();
    MapScene scene(isDrawable ? planned : nullptr, recipe.budget);
    scene.offersBudget = side == 0;
    if (const std::optional<ArenaRun> run = side == 0 ? document_.arenaRun() : std::nullopt) {
      scene.scratch = run->scratchByStep;
      scene.mostScratch = run->scratchBytes.value_or(0);
    }
    canvas(side).setScene(std::move(scene));
    QString figures = planned ? summaryOf(planned->plan()) : tr("Planning…");
    if (planned && side == 0 && planned->subject.sizes != Bindings())
      figures += tr(" at %1").arg(qt(formatBindings(planned->subject.sizes)));
    if (side == 0 && document_.isInterim()) figures = tr("Searching… best so far: %1").arg(figures);
    if (planned && !document_.isCurrent() && document_.graph().isReducing())
      figures = tr("Waiting for the new model… before it: %1").arg(figures);
    panes_.at(side).figures->setText(document_.problem().isEmpty() ? figures : QString());
  }
  panes_[1].whole->setVisible(document_.beside() != nullptr);
  legend_->setEntries(scenes().empty() ? std::vector<LegendEntry>() : legendOf(scenes()));
  showNotice();
  showMarks();
  shareScale();
}

void MapsView::showNotice() {
  QString text = document_.problem();
  if (const MappedPlan* planned = document_.planned().get()) {
    const Plan& plan = planned->plan();
    const QString count = qt(formatCount(std::ssize(plan.unplanned), "tensor"));
    if (!plan.dimsToBind().empty()) {
      text = tr("Bind %1 to plan %2.").arg(qt(join(plan.dimsToBind(), ", ")), count);
    } else if (!plan.unplanned.empty()) {
      text = tr("The arena leaves out %1. '%2': %3.")
                 .arg(count, qt(plan.unplanned.front().name), qt(plan.unplanned.front().reason));
    } else if (plan.arenaBytes() == 0) {
      text = tr("Nothing here needs any memory.");
    }
  }
  constexpr int kLongestButton = 320;
  noticeText_->setText(text);
  notice_->setVisible(!text.isEmpty());
  suggestion_->setVisible(document_.suggestion().has_value());
  if (!document_.suggestion()) return;
  const QString sizes = qt(formatBindings(*document_.suggestion()));
  suggestion_->setText(
      tr("Use %1").arg(fontMetrics().elidedText(sizes, Qt::ElideRight, kLongestButton).replace('&', "&&")));
  suggestion_->setToolTip(plainToolTip(sizes));
}

void MapsView::showMarks() {
  for (const std::size_t side : {0, 1}) {
    MapScene scene = canvas(side).scene();
    if (!scene.planned) continue;
    scene.selected = document_.selectedIn(*scene.planned);
    if (side == 0) scene.cursor = document_.cursor();
    canvas(side).setScene(std::move(scene));
  }
}

// Not during a drag, which would move the line away from under the pointer.
void MapsView::shareScale() {
  if (canvas(0).isDraggingBudget() || canvas(1).isDraggingBudget()) return;
  double top = 1;
  for (const MapScene& scene : scenes()) top = std::max(top, scene.wholeArea().top);
  for (const Pane& pane : panes_) pane.canvas->setTop(top);
}

}  // namespace gw
