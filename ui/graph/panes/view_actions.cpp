#include "ui/graph/panes/view_actions.h"

#include <QAction>

#include "ui/common/icons.h"
#include "ui/common/widgets.h"
#include "ui/graph/panes/comparison_view.h"
#include "ui/graph/panes/view_moves.h"

namespace gw {

ViewActions::ViewActions(GraphDocument& document, ComparisonView& view)
    : QObject(&view),
      document_(document),
      view_(view),
      actions_(view, [&document] { return document.opened() != nullptr; }) {
  const auto add = [&](const char* name, const QString& text, const QKeySequence& keys,
                       const std::function<void()>& run, const ActionSet::Condition& isEnabled = {}) {
    QAction* action = actions_.add(actions_.view, name, text, keys, run, isEnabled);
    action->setIcon(icon(name));
    action->setIconVisibleInMenu(false);

    return action;
  };
  QAction* fit = add("fitGraph", tr("&Fit"), Qt::Key_F, [&view] { view.fit(); });
  add("zoomIn", tr("Zoom &In"), QKeySequence::ZoomIn, [&view] {
    view.zoomBy(1.25);
  })->setShortcuts({QKeySequence::ZoomIn, Qt::CTRL | Qt::Key_Equal});
  add("zoomOut", tr("Zoom &Out"), QKeySequence::ZoomOut, [&view] { view.zoomBy(0.8); });
  QAction* link = add("linkPanes", tr("&Link Panes"), Qt::CTRL | Qt::Key_L, [] {});
  link->setCheckable(true);
  link->setChecked(true);
  connect(link, &QAction::toggled, &view, &ComparisonView::setLinked);
  folding_ = add("foldQuantization", tr("Fold &Quantization into Edges"), Qt::Key_Q, [this] {
    View changed = document_.view();
    changed.foldsQuantization = !changed.foldsQuantization;
    document_.setView(std::move(changed));
  });
  folding_->setCheckable(true);

  actions_.view << separator(this);
  addMode("showBefore", tr("Only &Before"), tr("Before"), Qt::Key_1, Side::Before);
  addMode("showAfter", tr("Only After"), tr("After"), Qt::Key_2, Side::After);
  addMode("showBoth", tr("Si&de by Side"), tr("Both"), Qt::Key_3, std::nullopt);
  modes_ << actions_.add(actions_.view, "overlay", tr("O&verlay"), Qt::Key_O,
                         [this] { setOverlay(!document_.view().isOverlay); });
  modes_.back()->setCheckable(true);

  actions_.view << separator(this);
  open_ = add(
      "openBox", tr("&Expand or Step In"), Qt::Key_Return, [this] { openSelection(document_); },
      [this] { return canOpenSelection(document_); });
  QAction* close = add("closeBox", tr("Collapse or Step O&ut"), Qt::Key_Backspace,
                       [this, &view] { closeAroundSelection(document_, view.activeSide()); });
  // Elsewhere these keys finish or correct what is being typed.
  for (QAction* action : {open_, close}) action->setShortcutContext(Qt::WidgetWithChildrenShortcut);
  QAction* expand =
      add("expandAll", tr("Expand &All Groups"), Qt::Key_E, [this] { setCollapsed(document_, {}); });
  QAction* overview = add(
      "overview", tr("Collapse to Overvie&w"), Qt::SHIFT | Qt::Key_E,
      [this] { setCollapsed(document_, document_.overview()); },
      [this] { return !document_.overview().empty(); });
  focus_ = add(
      "focus", tr("Focus on Nei&ghbours"), Qt::Key_Z, [this] { toggleFocus(document_); },
      [this] { return document_.selection().node || !document_.view().focus.empty(); });

  actions_.view << separator(this);
  QAction* next = add("next", tr("Next C&hange"), Qt::Key_N, [&view] { view.selectChange(1); });
  QAction* previous =
      add("previous", tr("Previous Change"), Qt::SHIFT | Qt::Key_N, [&view] { view.selectChange(-1); });

  bar_ = modes_ + QList{previous, next, expand, overview, fit};
  canvas_ = {open_, close, focus_, fit, link, folding_};
  connect(&document, &GraphDocument::selectionChanged, this, &ViewActions::update);
  connect(&document, &GraphDocument::picturesChanged, this, &ViewActions::update);
  update();
}

void ViewActions::addMode(const char* name, const QString& text, const QString& label, Qt::Key key,
                          std::optional<Side> side) {
  modes_ << actions_.add(actions_.view, name, text, key, [this, side] {
    view_.setSoleSide(side);
    setOverlay(false);
  });
  modes_.back()->setCheckable(true);
  modes_.back()->setIconText(label);
}

void ViewActions::setOverlay(bool isOverlay) {
  View changed = document_.view();
  changed.isOverlay = isOverlay;
  document_.setView(std::move(changed));
  update();
}

void ViewActions::update() {
  actions_.update();
  const qsizetype shown = view_.soleSide() ? static_cast<qsizetype>(*view_.soleSide()) : 2;
  for (qsizetype mode = 0; mode < modes_.size(); ++mode)
    modes_[mode]->setChecked(mode == (document_.view().isOverlay ? 3 : shown));
  folding_->setChecked(document_.view().foldsQuantization);
}

}  // namespace gw
