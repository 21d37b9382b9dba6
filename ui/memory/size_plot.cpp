#include "ui/memory/size_plot.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QMouseEvent>
#include <QPainter>
#include <QStackedWidget>

#include "core/base/text.h"
#include "ui/common/painting.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/memory/memory_text.h"

namespace gw {

SizePlot::SizePlot(MemoryDocument& document) : document_(document) {
  setObjectName("sizePlot");
  setAccessibleName(tr("Arena size against a dimension"));
  setMinimumSize(260, 150);
  setMouseTracking(true);
  setFocusPolicy(Qt::StrongFocus);
  connect(&document, &MemoryDocument::plotChanged, this, &SizePlot::showPoints);
  connect(&ThemeSwitch::instance(), &ThemeSwitch::changed, this, &SizePlot::showPoints);
  connect(&document.graph(), &GraphDocument::recipeChanged, this, &SizePlot::updateOverlay);
}

// The last points stay until there are new ones, so that stepping through sizes does not flicker.
void SizePlot::showPoints() {
  present_ = hovered_ = std::nullopt;
  if (!document_.plot() || document_.plot()->empty()) return updateOverlay();
  points_ = *document_.plot();
  const auto largest =
      static_cast<double>(std::ranges::max(points_, {}, &ArenaAtSize::arenaBytes).arenaBytes);
  for (unit_ = 1; largest >= 4096 * unit_;) unit_ *= 1024;
  const PlanSubject& subject = document_.planned()->subject;
  const Bindings sizes = byDimension(*subject.model, subject.sizes);
  const auto bound = sizes.dims.find(document_.plottedDim());
  QList<QPointF> curve;
  for (const auto& [size, bytes] : points_) {
    if (bound != sizes.dims.end() && bound->second == size) present_ = curve.size();
    curve << QPointF(static_cast<double>(size), static_cast<double>(bytes) / unit_);
  }
  setContent({.bottom = {{0, std::max(curve.last().x(), 1.0) * 1.03}},
              .left = {{0, std::max(largest, 1.0) / unit_ * 1.1}, unitNameOf(unit_)}},
             {{curve, theme().accent}});
}

QPointF SizePlot::pixelOf(const ArenaAtSize& point) const {
  return toPixel({static_cast<double>(point.size), static_cast<double>(point.arenaBytes) / unit_});
}

void SizePlot::paintOverlay(QPainter& painter) const {
  const QRectF area = plotArea();
  const std::optional<std::int64_t> budget = document_.recipe().budget;
  if (const double y = toPixel({0, static_cast<double>(budget.value_or(0)) / unit_}).y();
      budget && y >= area.top()) {
    painter.setPen(QPen(theme().removed, 1, Qt::DashLine));
    painter.drawLine(QPointF(area.left(), y), QPointF(area.right(), y));
    painter.setFont(smallFont());
    writeLine(painter, tr("Budget"), {area.left(), y - 16, area.width(), 16}, Qt::AlignRight,
              theme().removed);
  }
  for (std::size_t index = 0; index < points_.size(); ++index) {
    const double radius = index == present_ || index == hovered_ ? 4.5 : 2.5;
    painter.setPen(QPen(theme().accent, 1.5));
    painter.setBrush(index == present_ ? theme().accent : theme().canvas);
    painter.drawEllipse(pixelOf(points_[index]), radius, radius);
  }
  if (const std::optional<std::size_t> named = hovered_ ? hovered_ : present_) {
    const ArenaAtSize& point = points_[*named];
    const QString text = tr("%1 at %2").arg(qt(formatBytes(point.arenaBytes)), qt(formatCount(point.size)));
    paintTag(painter, text, {area.topLeft() + QPointF(6, 0), tagSizeOf(text)},
             theme().tinted(theme().accent, 0.2), theme().text);
  }
}

std::optional<std::size_t> SizePlot::pointNear(QPointF pixel) const {
  if (!document_.plot() || points_.empty() || !plotArea().adjusted(-8, -8, 8, 8).contains(pixel))
    return std::nullopt;
  const auto distance = [&](const ArenaAtSize& point) { return std::abs(pixelOf(point).x() - pixel.x()); };
  return std::ranges::min_element(points_, {}, distance) - points_.begin();
}

void SizePlot::bind(std::size_t point) {
  const PlanSubject& subject = document_.planned()->subject;
  Bindings sizes = byDimension(*subject.model, subject.sizes);
  sizes.dims[document_.plottedDim()] = points_[point].size;
  document_.bindSizes(std::move(sizes));
}

void SizePlot::mouseMoveEvent(QMouseEvent* event) {
  hovered_ = pointNear(event->position());
  updateOverlay();
}

void SizePlot::mousePressEvent(QMouseEvent* event) {
  if (const std::optional<std::size_t> point = pointNear(event->position());
      point && event->button() == Qt::LeftButton)
    bind(*point);
}

void SizePlot::leaveEvent(QEvent* /*event*/) {
  hovered_.reset();
  updateOverlay();
}

void SizePlot::keyPressEvent(QKeyEvent* event) {
  if (present_ && event->key() == Qt::Key_Left && *present_ > 0) return bind(*present_ - 1);
  if (present_ && event->key() == Qt::Key_Right && *present_ + 1 < points_.size()) return bind(*present_ + 1);
  QWidget::keyPressEvent(event);
}

SizePlotPanel::SizePlotPanel(MemoryDocument& document)
    : document_(document), dims_(new QComboBox), pages_(new QStackedWidget), note_(hintLabel({})) {
  dims_->setObjectName("plottedDim");
  dims_->setAccessibleName(tr("Plotted dimension"));
  dims_->setMinimumContentsLength(9);
  dims_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  note_->setObjectName("sizePlotNote");
  pages_->addWidget(note_);
  pages_->addWidget(new SizePlot(document));
  QHBoxLayout* header = nullptr;
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->addWidget(column({headerBar(tr("Arena against"), &header), pages_}));
  header->addWidget(dims_);
  header->addStretch();
  connect(dims_, &QComboBox::textActivated, this,
          [this](const QString& dim) { document_.setPlottedDim(dim.toStdString()); });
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
