#include "ui/schedule/points_panel.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QHeaderView>
#include <QScopedValueRollback>
#include <QStyledItemDelegate>
#include <QTableView>
#include <QToolButton>

#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/schedule/point_table_model.h"

namespace gw {
namespace {

class SegmentDelegate : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  QWidget* createEditor(QWidget* parent, const QStyleOptionViewItem& /*option*/,
                        const QModelIndex& /*index*/) const override {
    auto* box = new QComboBox(parent);
    for (const std::string_view name : kEasingNames) box->addItem(qt(name));
    auto* self = const_cast<SegmentDelegate*>(this);
    connect(box, &QComboBox::activated, self, [self, box] { emit self->commitData(box); });
    return box;
  }
};

}  // namespace

PointsPanel::PointsPanel(ScheduleDocument& document, const QList<QAction*>& buttons)
    : document_(document), table_(rowTable("points")), model_(new PointTableModel(document, this)) {
  table_->setModel(model_);
  table_->setSelectionMode(QAbstractItemView::ExtendedSelection);
  table_->setItemDelegateForColumn(PointTableModel::kSegment, new SegmentDelegate(this));
  table_->horizontalHeader()->setDefaultAlignment(Qt::AlignRight | Qt::AlignVCenter);
  table_->setContextMenuPolicy(Qt::ActionsContextMenu);
  table_->addActions(buttons);
  QHBoxLayout* header = nullptr;
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->addWidget(column({headerBar(tr("Points"), &header), table_}));
  header->addStretch();
  for (QAction* action : buttons) header->addWidget(toolButton(action));

  connect(&document, &ScheduleDocument::changed, this, &PointsPanel::showDocument);
  connect(&document, &ScheduleDocument::selectionChanged, this, &PointsPanel::showDocument);
  connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
          &PointsPanel::takeSelection);
  showDocument();
}

void PointsPanel::showDocument() {
  if (isFollowing_) return;
  const QScopedValueRollback following(isFollowing_, true);
  if (parentWidget()) setVisible(document_.part().kind().points != ScheduleKind::Points::None);
  model_->refresh();
  const std::vector<std::size_t> rows = document_.selectedPoints();
  QItemSelection selection;
  for (auto first = rows.begin(); first != rows.end();) {
    auto last = std::adjacent_find(first, rows.end(),
                                   [](std::size_t row, std::size_t next) { return next != row + 1; });
    if (last == rows.end()) --last;
    selection.select(model_->index(static_cast<int>(*first), 0),
                     model_->index(static_cast<int>(*last), model_->columnCount() - 1));
    first = last + 1;
  }
  QItemSelectionModel* shown = table_->selectionModel();
  if (shown->selection() != selection) shown->select(selection, QItemSelectionModel::ClearAndSelect);
  if (!rows.empty() && !selection.contains(table_->currentIndex())) {
    const int column = table_->currentIndex().isValid() ? table_->currentIndex().column()
                                                        : std::min(1, model_->columnCount() - 1);
    shown->setCurrentIndex(model_->index(static_cast<int>(rows.front()), column),
                           QItemSelectionModel::NoUpdate);
  }
}

void PointsPanel::takeSelection() {
  if (isFollowing_) return;
  const QScopedValueRollback following(isFollowing_, true);
  std::set<HandleId> handles;
  for (const QItemSelectionRange& range : table_->selectionModel()->selection()) {
    for (int row = range.top(); row <= range.bottom(); ++row)
      handles.insert({document_.partPath(), true, static_cast<std::size_t>(row)});
  }
  document_.select(std::move(handles));
}

}  // namespace gw
