#include "ui/memory/size_plot.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QStackedWidget>

#include "core/base/text.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/memory/memory_text.h"

namespace gw {

void SizePlotPanel::showPoints() {
  if (!document_.plot() || document_.plot()->empty()) return plot_->suspend();
  const std::vector<ArenaAtSize>& points = *document_.plot();
  const auto largest = static_cast<double>(std::ranges::max(points, {}, &ArenaAtSize::arenaBytes).arenaBytes);
  const double unit = byteUnitFor(largest);
  const PlanSubject& subject = document_.planned()->subject;
  const Bindings sizes = byDimension(*subject.model, subject.sizes);
  const auto bound = sizes.dims.find(document_.plottedDim());
  std::vector<ChoicePlot::Choice> choices;
  std::optional<std::size_t> present;
  for (const auto& [size, bytes] : points) {
    if (bound != sizes.dims.end() && bound->second == size) present = choices.size();
    choices.push_back({{static_cast<double>(size), static_cast<double>(bytes) / unit},
                       tr("%1 at %2").arg(qt(formatBytes(bytes)), qt(formatCount(size)))});
  }
  const std::optional<std::int64_t> budget = document_.recipe().budget;
  plot_->setLimit(budget ? std::optional(ChoicePlot::Limit{static_cast<double>(*budget) / unit, tr("Budget")})
                         : std::nullopt);
  plot_->setChoices({.bottom = {{0, std::max(static_cast<double>(points.back().size), 1.0) * 1.03}},
                     .left = {{0, std::max(largest, 1.0) / unit * 1.1}, unitNameOf(unit)}},
                    std::move(choices), present);
}

void SizePlotPanel::bind(std::size_t point) {
  const PlanSubject& subject = document_.planned()->subject;
  Bindings sizes = byDimension(*subject.model, subject.sizes);
  sizes.dims[document_.plottedDim()] = document_.plot()->at(point).size;
  document_.bindSizes(std::move(sizes));
}

SizePlotPanel::SizePlotPanel(MemoryDocument& document)
    : document_(document),
      dims_(new QComboBox),
      pages_(new QStackedWidget),
      note_(hintLabel({})),
      plot_(new ChoicePlot("sizePlot", tr("Arena size against a dimension"))) {
  dims_->setObjectName("plottedDim");
  dims_->setAccessibleName(tr("Plotted dimension"));
  dims_->setMinimumContentsLength(9);
  dims_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  note_->setObjectName("sizePlotNote");
  pages_->addWidget(note_);
  pages_->addWidget(plot_);
  QHBoxLayout* header = nullptr;
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->addWidget(column({headerBar(tr("Arena against"), &header), pages_}));
  header->addWidget(dims_);
  header->addStretch();
  connect(dims_, &QComboBox::textActivated, this,
          [this](const QString& dim) { document_.setPlottedDim(dim.toStdString()); });
  connect(plot_, &ChoicePlot::chosen, this, &SizePlotPanel::bind);
  connect(&document, &MemoryDocument::plotChanged, this, &SizePlotPanel::showPoints);
  connect(&document.graph(), &GraphDocument::recipeChanged, this, &SizePlotPanel::showPoints);
  connect(&document, &MemoryDocument::plansChanged, this, &SizePlotPanel::refresh);
  connect(&document, &MemoryDocument::plotChanged, this, &SizePlotPanel::refresh);
}

void SizePlotPanel::refresh() {
  const Model* model = document_.planned() ? document_.planned()->subject.model.get() : nullptr;
  QStringList dims;
  for (const std::string& dim : model ? namedDims(inputTypes(*model)) : std::vector<std::string>())
    dims << qt(dim);
  dims_->clear();
  dims_->addItems(dims);
  dims_->setCurrentText(qt(document_.plottedDim()));
  dims_->setEnabled(!dims.isEmpty());
  const std::vector<ArenaAtSize>* points = document_.plot();
  if (dims.isEmpty()) {
    note_->setText(document_.planned() ? tr("There is no dynamic dimension to vary.")
                                       : tr("There is no plan yet."));
  } else {
    note_->setText(points ? tr("Bind the other dimensions to sizes that the model accepts.")
                          : tr("Planning at other sizes…"));
  }
  if (points || dims.isEmpty()) pages_->setCurrentIndex(points && !points->empty() ? 1 : 0);
}

}  // namespace gw
