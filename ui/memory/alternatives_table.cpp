#include "ui/memory/alternatives_table.h"

#include <cmath>

#include <QBoxLayout>
#include <QHeaderView>
#include <QShortcut>
#include <QTableView>

#include "core/base/text.h"
#include "ui/common/text.h"
#include "ui/common/text_table_model.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/memory/memory_text.h"

namespace gw {
namespace {

/// "+12%", "×31"
QString changeBetween(std::int64_t own, std::int64_t other) {
  if (own == other) return QObject::tr("same");
  if (own == 0) return {};
  const double ratio = static_cast<double>(other) / static_cast<double>(own);
  if (ratio >= 3) return "×" + QString::number(ratio, 'f', ratio < 10 ? 1 : 0);
  const double percent = std::abs(ratio - 1) * 100;
  return (ratio > 1 ? "+" : "−") +
         (percent < 0.1 ? QString("<0.1") : QString::number(percent, 'f', percent < 10 ? 1 : 0)) + '%';
}

}  // namespace

AlternativesTable::AlternativesTable(MemoryDocument& document)
    : document_(document),
      table_(rowTable("alternatives")),
      rows_(new TextTableModel({tr("Plan"), tr("Arena"), tr("Change")}, this)) {
  table_->setModel(rows_);
  table_->horizontalHeader()->hide();
  for (const int column : {1, 2}) {
    table_->horizontalHeader()->setSectionResizeMode(column, QHeaderView::Fixed);
    table_->horizontalHeader()->resizeSection(column, column == 1 ? 70 : 62);
  }
  QHBoxLayout* header = nullptr;
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->addWidget(column({headerBar(tr("Alternatives"), &header), table_}));
  auto* hint = new ElidedLabel("muted");
  hint->setText(tr("Click one to compare"));
  header->addWidget(hint, 1);

  connect(table_, &QTableView::clicked, this, [this](const QModelIndex& index) { toggle(index.row()); });
  for (const Qt::Key key : {Qt::Key_Space, Qt::Key_Return})
    new QShortcut(key, table_, table_, [this] { toggle(table_->currentIndex().row()); }, Qt::WidgetShortcut);
  connect(&document, &MemoryDocument::plansChanged, this, &AlternativesTable::list);
  connect(&document, &MemoryDocument::alternativesChanged, this, &AlternativesTable::list);
}

void AlternativesTable::list() {
  const int current = table_->currentIndex().row();
  const MappedPlan* planned = document_.planned().get();
  listed_ = document_.alternatives();
  std::vector<TextTableModel::Row> rows;
  for (const Alternative alternative : listed_) {
    TextTableModel::Row& row = rows.emplace_back();
    row.cells << titleOf(alternative, document_.recipe(), document_.graph().shownStage());
    const std::optional<std::int64_t> bytes = document_.arenaBytesOf(alternative);
    if (!planned || !bytes) {
      row.cells << "…";
    } else if (!planned->plan().dimsToBind().empty()) {
      row.cells << tr("unknown");
    } else {
      row.cells << qt(formatBytes(*bytes)) << changeBetween(planned->plan().arenaBytes(), *bytes);
      row.toolTip = qt(formatCount(*bytes, "byte"));
      if (*bytes < planned->plan().arenaBytes()) row.color = theme().added;
    }
  }
  rows_->setRows(rows.size(), [rows](std::size_t row) { return rows[row]; });
  table_->selectionModel()->setCurrentIndex(rows_->index(current, 0), QItemSelectionModel::NoUpdate);
  const auto shown =
      std::ranges::find_if(listed_, [&](Alternative one) { return one == document_.recipe().shownBeside; });
  if (shown != listed_.end()) table_->selectRow(static_cast<int>(shown - listed_.begin()));
}

void AlternativesTable::toggle(int row) {
  if (row < 0) return;
  MemoryRecipe recipe = document_.recipe();
  const bool isShown = recipe.shownBeside == listed_[row];
  recipe.shownBeside = isShown ? std::nullopt : std::optional(listed_[row]);
  document_.setRecipe(recipe, isShown ? tr("Show One Plan") : tr("Compare Plans"));
}

}  // namespace gw
