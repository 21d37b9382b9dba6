#include "ui/graph/panels/rewrites_panel.h"

#include <QComboBox>
#include <QHBoxLayout>
#include <QLabel>
#include <QListView>
#include <QPainter>
#include <QScopedValueRollback>
#include <QStyledItemDelegate>

#include "core/base/text.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/graph/document/rewrite_choices.h"
#include "ui/graph/panels/rewrite_list_model.h"
#include "ui/graph/panels/rewrite_text.h"

namespace gw {
namespace {

/// The number, then the rule above the name of what it applied to.
class RewriteDelegate : public QStyledItemDelegate {
 public:
  RewriteDelegate(const GraphDocument& document, QObject* parent)
      : QStyledItemDelegate(parent), document_(document) {}

  QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& /*index*/) const override {
    return {1, 2 * option.fontMetrics.height() + 8};
  }

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    if (option.state & QStyle::State_Selected) painter->fillRect(option.rect, option.palette.highlight());
    const QFontMetrics& metrics = option.fontMetrics;
    const int numberWidth =
        metrics.horizontalAdvance(QString::number(document_.reduced()->journal.size())) + 10;
    const QRect title(option.rect.left() + numberWidth + 8, option.rect.top() + 4,
                      option.rect.width() - numberWidth - 14, metrics.height());
    // Those that the timeline has not reached are still to come.
    const bool isAhead =
        index.data(RewriteListModel::kNumberRole).toULongLong() > document_.moment()->rewrites();
    painter->setPen(isAhead ? theme().edge : theme().text);
    painter->drawText(title, Qt::TextSingleLine,
                      metrics.elidedText(index.data().toString(), Qt::ElideRight, title.width()));
    painter->setPen(theme().mutedText);
    painter->drawText(title.translated(0, metrics.height()), Qt::TextSingleLine,
                      metrics.elidedText(index.data(RewriteListModel::kSubjectRole).toString(), Qt::ElideLeft,
                                         title.width()));
    painter->drawText(QRect(option.rect.left(), title.top(), numberWidth, title.height()), Qt::AlignRight,
                      index.data(RewriteListModel::kNumberRole).toString());
  }

 private:
  const GraphDocument& document_;
};

}  // namespace

RewritesPanel::RewritesPanel(GraphDocument& document)
    : document_(document),
      filter_(new QComboBox),
      list_(new QListView),
      empty_(plainLabel({}, "muted")),
      model_(new RewriteListModel(this)) {
  filter_->setObjectName("rewriteFilter");
  filter_->setToolTip(tr("List the rewrites of one rule"));
  filter_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  filter_->setMinimumContentsLength(6);
  list_->setObjectName("rewrites");
  list_->setFrameShape(QFrame::NoFrame);
  list_->setUniformItemSizes(true);
  list_->setModel(model_);
  list_->setItemDelegate(new RewriteDelegate(document, this));
  empty_->setAlignment(Qt::AlignCenter);
  empty_->setWordWrap(true);
  (new QHBoxLayout(list_->viewport()))->addWidget(empty_);

  QHBoxLayout* header = nullptr;
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->addWidget(column({headerBar(tr("Rewrites"), &header), list_}));
  header->addWidget(filter_, 1);
  connect(&document, &GraphDocument::recipeChanged, this,
          [this, title = header->parentWidget()->findChild<QLabel*>()] {
            title->setText(document_.isComparing() ? tr("Differences") : tr("Rewrites"));
          });

  const auto choose = [this](const QModelIndex& index) {
    if (isSyncing_ || !index.isValid()) return;
    const QScopedValueRollback syncing(isSyncing_, true);
    document_.select({.rewrite = model_->rewriteAt(index)});
  };
  connect(list_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
          [choose](const QItemSelection& selected) { choose(selected.indexes().value(0)); });
  connect(list_, &QListView::clicked, this, choose);
  connect(filter_, &QComboBox::activated, this, &RewritesPanel::showRows);
  connect(&document, &GraphDocument::modelChanged, this, [this] {
    filter_->clear();
    showReduction();
  });
  connect(&document, &GraphDocument::reductionChanged, this, &RewritesPanel::showReduction);
  connect(&document, &GraphDocument::picturesChanged, list_->viewport(), qOverload<>(&QWidget::update));
  connect(&document, &GraphDocument::selectionChanged, this, &RewritesPanel::showSelection);
}

void RewritesPanel::step(int direction) {
  const QModelIndex next =
      model_->index(list_->currentIndex().isValid() ? list_->currentIndex().row() + direction : 0);
  if (next.isValid()) document_.select({.rewrite = model_->rewriteAt(next)});
}

void RewritesPanel::showReduction() {
  const QVariant chosen = filter_->currentData();
  const StagedModel* reduced = document_.reduced();
  filter_->clear();
  filter_->addItem(reduced ? tr("All %1").arg(qt(formatCount(std::ssize(reduced->journal)))) : tr("All"));
  if (reduced) {
    for (const auto& [rule, count] : reduced->rewritesByRule()) {
      filter_->addItem(QString("%1 (%2)").arg(titleOfRule(rule), qt(formatCount(count))), qt(rule));
    }
  }
  filter_->view()->setMinimumWidth(filter_->view()->sizeHintForColumn(0) + 24);
  filter_->setCurrentIndex(std::max(filter_->findData(chosen), 0));
  showRows();
}

void RewritesPanel::showRows() {
  model_->show(document_.reduced(), filter_->currentData().toString().toStdString());
  empty_->setText(document_.reduced()
                      ? (document_.isComparing() ? tr("Both models have the same nodes and weights.")
                                                 : tr("No rule that is switched on applies to this model."))
                      : tr("Rewrites appear here once the model is reduced."));
  empty_->setVisible(model_->rowCount({}) == 0);
  showSelection();
}

void RewritesPanel::showSelection() {
  if (isSyncing_) return;
  const QScopedValueRollback syncing(isSyncing_, true);
  const std::optional<std::size_t> rewrite = rewriteInQuestion(document_);
  list_->setCurrentIndex(rewrite ? model_->indexOf(*rewrite) : QModelIndex());
}

}  // namespace gw
