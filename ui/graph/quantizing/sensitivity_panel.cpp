#include "ui/graph/quantizing/sensitivity_panel.h"

#include <QHBoxLayout>
#include <QHeaderView>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QSplitter>
#include <QTableView>

#include "core/base/text.h"
#include "core/quantize/quantizer.h"
#include "ui/common/choice_plot.h"
#include "ui/common/short_names.h"
#include "ui/common/text.h"
#include "ui/common/text_table_model.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/graph/document/quantize_choices.h"

namespace gw {

SensitivityPanel::SensitivityPanel(GraphDocument& document)
    : document_(document),
      table_(rowTable("sensitivity")),
      rows_(new TextTableModel({tr("Layer"), tr("Alone"), tr("Type")}, this)),
      plot_(new ChoicePlot("quantizationSeries", tr("Error against size"))) {
  table_->setModel(rows_);
  table_->setItemDelegateForColumn(0, new NameDelegate(this));
  for (const int column : {1, 2}) {
    table_->horizontalHeader()->setSectionResizeMode(column, QHeaderView::Fixed);
    table_->horizontalHeader()->resizeSection(column, fontMetrics().horizontalAdvance("float32") + 18);
  }
  plot_->setLimit(ChoicePlot::Limit{1, tr("Quality bar")});
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(0, 0, 0, 0);
  QSplitter* both = splitter("sensitivityColumns", Qt::Horizontal,
                             {column({headerBar(tr("Sensitivity: signal to noise")), table_}),
                              column({headerBar(tr("Error against size")), plot_})});
  both->setSizes({340, 360});
  layout->addWidget(both);
  hide();

  connect(&document, &GraphDocument::reductionChanged, this, [this] {
    showRanking();
    showSeries();
    setVisible(!layers_.empty());
  });
  connect(&document, &GraphDocument::selectionChanged, this, &SensitivityPanel::showSelection);
  connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
          [this](const QItemSelection& selected) {
            if (!isSyncing_ && !selected.isEmpty())
              document_.select({.node = layers_.at(selected.first().top())});
          });
  connect(plot_, &ChoicePlot::chosen, this, [this](std::size_t index) {
    const std::int64_t count = document_.study()->series.at(index).floatCount;
    changeQuantizing(document_, tr("Choose Layers"),
                     [count](QuantizeOptions& options) { options.floatCount = count; });
  });
}

void SensitivityPanel::showRanking() {
  const QScopedValueRollback syncing(isSyncing_, true);
  const int scrolled = table_->verticalScrollBar()->value();
  layers_.clear();
  std::vector<TextTableModel::Row> rows;
  if (const QuantizationStudy* study = document_.study()) {
    const StagedModel& quantized = *document_.reduced();
    std::map<std::string, NodeId> byName;
    for (const Rewrite& rewrite : quantized.journal) byName[rewrite.tensor] = rewrite.subject.node;
    for (const auto& entry : quantized.nearMisses)
      byName[layerNameOf(quantized.model, entry.first)] = entry.first;
    const std::string_view precision =
        kPrecisionNames.at(static_cast<std::size_t>(study->settings.precision));
    for (const auto& [name, noise] : study->ranking) {
      if (!byName[name]) continue;
      const NodeId layer = layers_.emplace_back(byName[name]);
      const bool staysInFloat = isInFloat(document_, layer);
      rows.push_back(
          {{qt(quantized.model.labelOf(layer)), qt(formatNoise(noise)),
            staysInFloat ? "float32" : qt(precision.substr(0, precision.find('-')))},
           tr("%1\nK switches between float and converted.").arg(qt(quantized.model.describe(layer))),
           staysInFloat ? theme().changed : QColor()});
    }
  }
  rows_->setRows(rows.size(), [rows](std::size_t row) { return rows[row]; });
  table_->verticalScrollBar()->setValue(scrolled);
  showSelection();
}

void SensitivityPanel::showSeries() {
  const QuantizationStudy* study = document_.study();
  if (!study || study->series.empty()) return plot_->suspend();
  const QuantizeOptions& options = document_.reduced()->recipe.quantize;
  const auto largest =
      static_cast<double>(std::ranges::max(study->series, {}, &SeriesPoint::weightBytes).weightBytes);
  const double unit = byteUnitFor(largest);
  std::vector<ChoicePlot::Choice> choices;
  std::optional<std::size_t> present;
  Scale strains{0.1, 3, true};
  for (const SeriesPoint& point : study->series) {
    if (point.floatCount == study->floatCountFor(options)) present = choices.size();
    const double strain = std::clamp(point.damage.strainOn(options.bar), 0.01, 1000.0);
    strains = {std::min(strains.low, strain), std::max(strains.high, 2 * strain), true};
    choices.push_back({{static_cast<double>(point.weightBytes) / unit, strain},
                       tr("%1 in float, %2").arg(point.floatCount).arg(qt(formatBytes(point.weightBytes)))});
  }
  plot_->setChoices(
      {.bottom = {{0, std::max(largest, 1.0) / unit * 1.05}, tr("Weights, %1").arg(unitNameOf(unit)), false},
       .left = {strains, tr("Error ÷ bar")}},
      std::move(choices), present);
}

void SensitivityPanel::showSelection() {
  const QScopedValueRollback syncing(isSyncing_, true);
  const std::vector<NodeId> selected = selectedLayers(document_);
  const auto found = std::ranges::find(layers_, selected.empty() ? NodeId() : selected.front());
  found == layers_.end() ? table_->clearSelection()
                         : table_->selectRow(static_cast<int>(found - layers_.begin()));
}

}  // namespace gw
