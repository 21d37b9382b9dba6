#include "ui/graph/panes/legend.h"

#include <QComboBox>
#include <QHBoxLayout>
#include <QPainter>
#include <QStandardItemModel>

#include "ui/common/theme.h"
#include "ui/graph/panes/coloring.h"

namespace gw {

Legend::Legend(GraphDocument& document, QAction* openProfile)
    : document_(document), coloring_(new QComboBox) {
  setObjectName("legend");
  setProperty("role", "footer");
  setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
  coloring_->setObjectName("coloring");
  coloring_->setAccessibleName(tr("Colour by"));
  coloring_->setToolTip(
      tr("What a box's colour shows. Bytes are those of its results.\nDifference is between before and "
         "after, and Profile is ONNX Runtime's time.\nSensitivity is what quantizing a layer alone costs at "
         "the outputs."));
  coloring_->addItems({tr("Class"), tr("FLOPs"), tr("Time"), tr("Bytes"), tr("Difference"), tr("Profile…"),
                       tr("Sensitivity")});
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(6, 3, 6, 2);
  layout->addWidget(coloring_);
  layout->addStretch();
  connect(coloring_, &QComboBox::activated, this, [this, openProfile](int index) {
    if (static_cast<Coloring>(index) != Coloring::Profile)
      return document_.setColoring(static_cast<Coloring>(index));
    listEntries();
    openProfile->trigger();
  });
  connect(&document, &GraphDocument::colorsChanged, this, &Legend::listEntries);
  connect(&document, &GraphDocument::picturesChanged, this, &Legend::listEntries);
  connect(&ThemeSwitch::instance(), &ThemeSwitch::changed, this, &Legend::listEntries);
}

void Legend::listEntries() {
  entries_.clear();
  qobject_cast<QStandardItemModel*>(coloring_->model())
      ->item(static_cast<int>(Coloring::Sensitivity))
      ->setEnabled(document_.shownStage() == StageId::Quantized);
  coloring_->setCurrentIndex(static_cast<int>(document_.coloring()));
  if (document_.coloring() == Coloring::Class) {
    std::set<const OperatorClass*> shown;
    for (const Side side : {Side::Before, Side::After}) {
      if (const Drawing* drawing = document_.picture(side).drawing.get())
        std::ranges::transform(drawing->boxes, std::inserter(shown, shown.end()), &Box::operatorClass);
    }
    if (shown.erase(nullptr) > 0 && document_.picture(Side::Before).drawing &&
        !document_.picture(Side::Before).drawing->groups.empty())
      entries_.push_back({tr("Group"), theme().groupFill()});
    for (const auto& [label, color] : theme().legendOf(shown)) entries_.push_back({label, color});
  } else if (const auto ends = HeatScale(document_).endLabels()) {
    QLinearGradient scale(0, 0, 1, 0);
    scale.setCoordinateMode(QGradient::ObjectMode);
    for (const double share : {0.0, 0.25, 0.5, 0.75, 1.0}) scale.setColorAt(share, theme().heat(share));
    entries_ = {{ends->first, scale, true}, {tr("%1, logarithmic").arg(ends->second)}};
  }
  if (document_.coloring() != Coloring::Class)
    entries_.push_back({tr("Unknown"), QBrush(theme().edge, Qt::BDiagPattern)});
  QStringList labels;
  for (const LegendEntry& entry : entries_) labels << entry.label;
  setAccessibleDescription(labels.join(", "));
  update();
}

void Legend::paintEvent(QPaintEvent* event) {
  QFrame::paintEvent(event);
  QPainter painter(this);
  paintLegend(painter, entries_, QRectF(rect()).adjusted(coloring_->geometry().right() + 12, 1, 0, 0));
}

}  // namespace gw
