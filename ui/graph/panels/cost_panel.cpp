#include "ui/graph/panels/cost_panel.h"

#include <QComboBox>
#include <QHBoxLayout>
#include <QHeaderView>
#include <QLabel>
#include <QScopedValueRollback>
#include <QTableView>

#include "ui/common/short_names.h"
#include "ui/common/widgets.h"
#include "ui/graph/panels/cost_table_model.h"
#include "ui/graph/panels/cost_text.h"

namespace gw {

CostPanel::CostPanel(GraphDocument& document)
    : document_(document),
      side_(new QComboBox),
      totals_(plainLabel({}, "muted")),
      table_(rowTable("costs")),
      model_(new CostTableModel(this)) {
  side_->setObjectName("costSide");
  side_->addItems({tr("Before"), tr("After")});
  side_->setCurrentIndex(static_cast<int>(Side::After));
  totals_->setObjectName("costTotals");
  totals_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  table_->setModel(model_);
  table_->setItemDelegateForColumn(CostTableModel::Name, new NameDelegate(this));
  table_->horizontalHeader()->setSectionResizeMode(QHeaderView::Interactive);
  table_->horizontalHeader()->setSectionResizeMode(CostTableModel::Name, QHeaderView::Stretch);
  table_->setColumnWidth(CostTableModel::Operator, 150);
  table_->horizontalHeader()->setSortIndicator(CostTableModel::Time, Qt::DescendingOrder);
  table_->setSortingEnabled(true);
  table_->horizontalHeader()->setSortIndicatorShown(
      false);  // It would cover a title that is aligned to the right.

  QHBoxLayout* header = nullptr;
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->addWidget(column({headerBar(tr("Cost"), &header), table_}));
  header->addWidget(side_);
  header->addWidget(totals_, 1);

  connect(side_, &QComboBox::activated, this, &CostPanel::showCosts);
  connect(&document.analysis(), &ModelAnalysis::costsChanged, this, &CostPanel::showCosts);
  connect(&document.analysis(), &ModelAnalysis::verificationChanged, this, &CostPanel::showCosts);
  connect(&document, &GraphDocument::selectionChanged, this, &CostPanel::showSelection);
  connect(model_, &QAbstractItemModel::modelReset, this, &CostPanel::showSelection);
  connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
          [this](const QItemSelection& selected) {
            if (!isSyncing_ && !selected.isEmpty())
              document_.select({.node = model_->nodeAt(selected.first().top())});
          });
}

void CostPanel::showCosts() {
  const auto side = static_cast<Side>(side_->currentIndex());
  const ModelAnalysis& analysis = document_.analysis();
  model_->show(document_.model(side).get(), analysis.cost(side));
  const Costs* costs = analysis.costs();
  if (!costs) {
    const bool isComing = document_.isReducing() || analysis.isVerifying() || analysis.isMeasuring();
    return totals_->setText(isComing ? tr("Measuring…") : tr("Not measured. Press F5 to measure."));
  }
  totals_->setText(tr("%1 → %2 parameters    %3 → %4 FLOPs    %5 → %6")
                       .arg(parametersText(costs->before.total), parametersText(costs->after.total),
                            totalFlopsText(costs->before), totalFlopsText(costs->after),
                            timeText(costs->before.total), timeText(costs->after.total)));
  const QString sizes = qt(formatBindings(costs->sizes));
  totals_->setToolTip(
      plainToolTip(sizes.isEmpty() ? tr("On one thread") : tr("On one thread, with %1").arg(sizes)));
}

void CostPanel::showSelection() {
  const QScopedValueRollback syncing(isSyncing_, true);
  const int row = model_->rowOf(document_.selection().node);
  if (row < 0) return table_->clearSelection();
  table_->selectRow(row);
}

}  // namespace gw
