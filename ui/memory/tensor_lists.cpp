#include "ui/memory/tensor_lists.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QLabel>
#include <QScopedValueRollback>
#include <QTabBar>
#include <QTableView>

#include "core/base/text.h"
#include "ui/common/short_names.h"
#include "ui/common/text.h"
#include "ui/common/text_table_model.h"
#include "ui/common/widgets.h"
#include "ui/memory/memory_text.h"

namespace gw {

TensorLists::TensorLists(MemoryDocument& document)
    : document_(document),
      tabs_(tabBar("tensorTabs", {tr("Alive"), tr("In the way"), tr("Unplanned")})),
      caption_(plainLabel({}, "muted")),
      table_(rowTable("tensors")),
      rows_(new TextTableModel({tr("Tensor"), tr("Size")}, this)) {
  caption_->setObjectName("tensorsCaption");
  caption_->setWordWrap(true);
  caption_->setMinimumWidth(1);
  caption_->setContentsMargins(10, 6, 10, 6);
  table_->setModel(rows_);
  table_->setItemDelegateForColumn(0, new NameDelegate(this));
  table_->horizontalHeader()->setSectionResizeMode(1, QHeaderView::Fixed);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->addWidget(column({tabs_, caption_, table_}));

  connect(tabs_, &QTabBar::currentChanged, this, &TensorLists::list);
  connect(&document, &MemoryDocument::cursorChanged, this, [this] { showTab(Tab::Alive); });
  connect(&document, &MemoryDocument::plansChanged, this, [this] {
    const MappedPlan* planned = document_.planned().get();
    if (planned && !planned->plan().dimsToBind().empty()) return showTab(Tab::Unplanned);
    showTab(tab() == Tab::Unplanned ? Tab::Alive : tab());
  });
  connect(&document.graph(), &GraphDocument::recipeChanged, this, [this] {
    const std::optional<std::int64_t> budget = document_.recipe().budget;
    if (std::exchange(listedBudget_, budget) != budget) showTab(budget ? Tab::InTheWay : Tab::Alive);
  });
  connect(&document, &MemoryDocument::selectionChanged, this, &TensorLists::showSelection);
  connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
          [this](const QItemSelection& selected) {
            if (!isShowingSelection_ && !selected.isEmpty()) pick(selected.first().top());
          });
  connect(table_, &QTableView::activated, this, &TensorLists::openRequested);
}

TensorLists::Tab TensorLists::tab() const {
  return static_cast<Tab>(tabs_->currentIndex());
}

void TensorLists::showTab(Tab tab) {
  tab == this->tab() ? list() : tabs_->setCurrentIndex(static_cast<int>(tab));
}

void TensorLists::list() {
  const std::shared_ptr<const MappedPlan> planned = document_.planned();
  const std::optional<std::int64_t> budget = document_.recipe().budget;
  // "bind batch, sequence" needs more room than a size.
  table_->horizontalHeader()->resizeSection(1, tab() == Tab::Unplanned ? 150 : 92);
  listed_.clear();
  if (planned && tab() == Tab::Alive) listed_ = planned->map.aliveAt(document_.cursor());
  if (planned && tab() == Tab::InTheWay && budget) listed_ = planned->map.inTheWayOf(*budget);
  caption_->setText(planned ? captionOf(*planned) : tr("There is no plan yet."));
  if (planned && tab() == Tab::Unplanned) {
    return rows_->setRows(planned->plan().unplanned.size(), [planned](std::size_t row) {
      const UnplannedTensor& tensor = planned->plan().unplanned[row];
      return TextTableModel::Row{
          {qt(tensor.name), tensor.dimsToBind.empty() ? tr("unknown") : qt(tensor.reason)},
          qt(tensor.name + '\n' + tensor.reason)};
    });
  }
  rows_->setRows(listed_.size(), [planned, listed = listed_](std::size_t row) {
    const PlannedTensor& tensor = planned->plan().tensors[listed[row]];
    return TextTableModel::Row{{qt(tensor.name), qt(formatBytes(tensor.bytes))},
                               describeTensor(*planned, listed[row])};
  });
  showSelection();
}

QString TensorLists::captionOf(const MappedPlan& planned) const {
  const Plan& plan = planned.plan();
  const QString count = qt(formatCount(std::ssize(listed_), "tensor"));
  if (tab() == Tab::Alive) {
    const std::int64_t bytes = planned.map.liveBytesAt(document_.cursor());
    const QString step = caption_->fontMetrics().elidedText(describeStep(planned, document_.cursor()),
                                                            Qt::ElideMiddle, std::max(width(), 240) - 24);
    return tr("%1\n%2 in %3%4")
        .arg(step, qt(formatBytes(bytes)), count,
             bytes > 0 && bytes == planned.map.peak().bytes ? tr(", the peak") : "");
  }
  if (tab() == Tab::Unplanned) {
    if (plan.unplanned.empty()) return tr("Every tensor is planned.");
    return tr("%1 of unknown size.").arg(qt(formatCount(std::ssize(plan.unplanned), "tensor")));
  }
  const std::optional<std::int64_t> budget = document_.recipe().budget;
  if (!budget) return tr("Set a budget to see which tensors stand in its way.");
  if (listed_.empty()) return tr("No planned tensor is in the budget's way.");
  return planned.map.peak().bytes > *budget
             ? tr("%1 alive at steps that need more than the budget.").arg(count)
             : tr("%1 placed above the budget.").arg(count);
}

void TensorLists::showSelection() {
  if (!document_.planned() || tab() == Tab::Unplanned) return;
  const QScopedValueRollback showing(isShowingSelection_, true);
  const std::vector<std::size_t> selected = document_.selectedIn(*document_.planned());
  const auto isSelected = [&](std::size_t tensor) { return std::ranges::binary_search(selected, tensor); };
  const QModelIndexList current = table_->selectionModel()->selectedRows();
  if (!current.isEmpty() && isSelected(listed_[current.first().row()])) return;
  const auto row = std::ranges::find_if(listed_, isSelected);
  row == listed_.end() ? table_->clearSelection()
                       : table_->selectRow(static_cast<int>(row - listed_.begin()));
}

void TensorLists::pick(int row) {
  const MappedPlan& planned = *document_.planned();
  if (tab() == Tab::Unplanned) return document_.selectValue(planned, planned.plan().unplanned[row].value);
  document_.select(planned, listed_[row]);
}

}  // namespace gw
