#include "ui/graph/panels/rewrites_panel.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QPainter>
#include <QScopedValueRollback>

#include "core/base/text.h"
#include "ui/common/short_names.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/graph/document/rewrite_choices.h"
#include "ui/graph/panels/story_model.h"

namespace gw {
namespace {

/// The title with its figures at the right, above the name of what it applied to.
class StoryDelegate : public QStyledItemDelegate {
 public:
  StoryDelegate(const GraphDocument& document, StoryModel* model)
      : QStyledItemDelegate(model), document_(document), model_(*model) {}

  QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    const StoryRow& row = model_.rowAt(index);
    return {1, (titleLinesOf(row) + (row.name.empty() ? 0 : 1)) * option.fontMetrics.height() + 8};
  }

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    if (option.state & QStyle::State_Selected) painter->fillRect(option.rect, option.palette.highlight());
    const StoryRow& row = model_.rowAt(index);
    const QFontMetrics& metrics = option.fontMetrics;
    const QRect area = option.rect.adjusted(2, 4, -8, -4);
    QRect title = area;
    const auto writeFigure = [&](const QString& text, const QColor& color, int leastWidth = 0) {
      painter->setPen(color);
      painter->drawText(title, Qt::AlignRight, text);
      title.setRight(title.right() - std::max(metrics.horizontalAdvance(text), leastWidth) - 7);
    };
    if (row.parent < 0 && row.count > 0 && row.savedNodes != 0)
      writeFigure((row.savedNodes > 0 ? "−" : "+") + qt(formatCount(std::abs(row.savedNodes))), theme().text,
                  metrics.horizontalAdvance("−00"));
    if (row.count > 1) writeFigure("×" + qt(formatCount(row.count)), theme().mutedText);
    if (row.nearMisses > 0 && !row.children.empty())
      writeFigure((row.parent < 0 ? QObject::tr("%1 stayed") : "×%1").arg(qt(formatCount(row.nearMisses))),
                  theme().changed);
    // Those that the timeline has not reached are still to come.
    const bool isAhead = row.rewrite && document_.moment() && *row.rewrite >= document_.moment()->rewrites();
    painter->setPen(isAhead ? theme().edge : (row.count == 0 ? theme().mutedText : theme().text));
    const int lines = titleLinesOf(row);
    title.setHeight(lines * metrics.height());
    painter->drawText(
        title, lines > 1 ? Qt::TextWordWrap : Qt::TextSingleLine,
        metrics.elidedText(qt(row.title), Qt::ElideRight, lines > 1 ? title.width() * 5 / 2 : title.width()));
    painter->setPen(isAhead ? theme().edge : theme().mutedText);
    painter->drawText(area.translated(0, title.height()), Qt::TextSingleLine,
                      shortenedInList(index, StoryModel::kNameRole, metrics, area.width()));
  }

 private:
  /// A near miss gives its reason.
  static int titleLinesOf(const StoryRow& row) {
    if (row.title.empty()) return 0;
    return row.count == 0 && row.parent >= 0 ? 3 : 1;
  }

  const GraphDocument& document_;
  const StoryModel& model_;
};

}  // namespace

RewritesPanel::RewritesPanel(GraphDocument& document)
    : document_(document), empty_(plainLabel({}, "muted")), model_(new StoryModel(this)) {
  setObjectName("rewrites");
  setFrameShape(QFrame::NoFrame);
  setHeaderHidden(true);
  setIndentation(14);
  setExpandsOnDoubleClick(false);
  setVerticalScrollMode(ScrollPerPixel);
  setModel(model_);
  setItemDelegate(new StoryDelegate(document, model_));
  empty_->setAlignment(Qt::AlignCenter);
  empty_->setWordWrap(true);
  (new QHBoxLayout(viewport()))->addWidget(empty_);

  connect(selectionModel(), &QItemSelectionModel::selectionChanged, this,
          [this](const QItemSelection& selected) { choose(selected.indexes().value(0)); });
  connect(this, &QTreeView::clicked, this, [this](const QModelIndex& index) {
    choose(index);
    setExpanded(index, !isExpanded(index));
  });
  connect(&document.analysis(), &ModelAnalysis::storyChanged, this, &RewritesPanel::showStory);
  connect(&document, &GraphDocument::picturesChanged, viewport(), qOverload<>(&QWidget::update));
  connect(&document, &GraphDocument::selectionChanged, this, &RewritesPanel::showSelection);
  showStory();
}

void RewritesPanel::choose(const QModelIndex& index) {
  if (isSyncing_ || !index.isValid() || !model_->rowAt(index).children.empty()) return;
  const QScopedValueRollback syncing(isSyncing_, true);
  const StoryRow& row = model_->rowAt(index);
  document_.select(
      {.node = row.stayed, .rewrite = row.rewrite, .side = row.stayed ? Side::After : Side::Before});
}

void RewritesPanel::step(int direction) {
  const std::vector<std::size_t>& steps = model_->story().steps;
  const std::optional<std::size_t> current = rewriteInQuestion(document_);
  const auto found = std::ranges::find_if(steps, [&](std::size_t step) { return step == current; });
  const std::ptrdiff_t next = found == steps.end() ? 0 : found - steps.begin() + direction;
  if (next >= 0 && next < std::ssize(steps)) document_.select({.rewrite = steps[next]});
}

void RewritesPanel::showStory() {
  const std::shared_ptr<const Story> story = document_.analysis().story();
  model_->show(story);
  empty_->setText(story ? (document_.isComparing()
                               ? tr("Both models have the same nodes and weights.")
                               : (document_.shownStage() == StageId::Reduced
                                      ? tr("No rule that is switched on applies to this model.")
                                      : tr("This stage changes nothing.")))
                        : tr("Rewrites appear here once the model is reduced."));
  empty_->setVisible(model_->rowCount({}) == 0);
  showSelection();
}

void RewritesPanel::showSelection() {
  const NodeId shown = currentIndex().isValid() ? model_->rowAt(currentIndex()).stayed : NodeId();
  if (isSyncing_ || (shown && shown == document_.selection().node)) return;
  const QScopedValueRollback syncing(isSyncing_, true);
  const std::vector<int>& rows = model_->story().rowOfRewrite;
  const std::optional<std::size_t> rewrite = rows.empty() ? std::nullopt : rewriteInQuestion(document_);
  const QModelIndex index = rewrite ? model_->indexOf(rows.at(*rewrite)) : QModelIndex();
  setCurrentIndex(index);
  scrollTo(index);
}

}  // namespace gw
