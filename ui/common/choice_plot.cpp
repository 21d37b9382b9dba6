#include "ui/common/choice_plot.h"

#include <QKeyEvent>
#include <QPainter>

#include "ui/common/painting.h"
#include "ui/common/theme.h"

namespace gw {

ChoicePlot::ChoicePlot(const char* name, const QString& description) {
  setObjectName(name);
  setAccessibleName(description);
  setMinimumSize(240, 140);
  setMouseTracking(true);
  setFocusPolicy(Qt::StrongFocus);
  connect(&ThemeSwitch::instance(), &ThemeSwitch::changed, this, [this] { showCurve(Axes(axes())); });
}

void ChoicePlot::setChoices(const Axes& axes, std::vector<Choice> choices,
                            std::optional<std::size_t> present) {
  choices_ = std::move(choices);
  present_ = present;
  hovered_.reset();
  isSuspended_ = false;
  showCurve(axes);
}

void ChoicePlot::showCurve(const Axes& axes) {
  QList<QPointF> curve;
  for (const Choice& choice : choices_) curve << choice.value;
  std::ranges::stable_sort(curve, {}, &QPointF::x);
  setContent(axes, {{curve, theme().accent}});
}

void ChoicePlot::suspend() {
  isSuspended_ = true;
  present_ = hovered_ = std::nullopt;
  updateOverlay();
}

void ChoicePlot::setLimit(std::optional<Limit> limit) {
  limit_ = std::move(limit);
  updateOverlay();
}

void ChoicePlot::paintOverlay(QPainter& painter) const {
  const QRectF area = plotArea();
  if (const double y = limit_ ? toPixel({0, limit_->value}).y() : -1; y >= area.top() && y <= area.bottom()) {
    painter.setPen(QPen(theme().removed, 1, Qt::DashLine));
    painter.drawLine(QPointF(area.left(), y), QPointF(area.right(), y));
    painter.setFont(smallFont());
    // The upper corners are for the tag of a choice.
    const bool isHigh = y < area.top() + 36;
    writeLine(painter, limit_->label,
              {area.left(), isHigh ? std::max(y, area.top() + 20) : y - 16, area.width() - 4, 16},
              Qt::AlignRight, theme().removed);
  }
  for (std::size_t index = 0; index < choices_.size(); ++index) {
    const double radius = index == present_ || index == hovered_ ? 4.5 : 2.5;
    painter.setPen(QPen(theme().accent, 1.5));
    painter.setBrush(index == present_ ? theme().accent : theme().canvas);
    painter.drawEllipse(toPixel(choices_[index].value), radius, radius);
  }
  if (const std::optional<std::size_t> named = hovered_ ? hovered_ : present_) {
    const QString& text = choices_[*named].label;
    QRectF tag(QPointF(), tagSizeOf(text));
    // In the upper corner that the curve stays out of.
    const auto [first, last] =
        std::ranges::minmax(choices_, {}, [](const Choice& choice) { return choice.value.x(); });
    tag.moveTopLeft(first.value.y() > last.value.y() ? area.topRight() - QPointF(tag.width() + 6, 0)
                                                     : area.topLeft() + QPointF(6, 0));
    paintTag(painter, text, tag, theme().tinted(theme().accent, 0.2), theme().text);
  }
}

std::optional<std::size_t> ChoicePlot::choiceNear(QPointF pixel) const {
  if (isSuspended_ || choices_.empty() || !plotArea().adjusted(-8, -8, 8, 8).contains(pixel))
    return std::nullopt;
  // Mostly across, so that a point need not be hit.
  const auto distance = [&](const Choice& choice) {
    const QPointF gap = toPixel(choice.value) - pixel;
    return std::abs(gap.x()) + std::abs(gap.y()) / 8;
  };
  return std::ranges::min_element(choices_, {}, distance) - choices_.begin();
}

void ChoicePlot::mouseMoveEvent(QMouseEvent* event) {
  hovered_ = choiceNear(event->position());
  updateOverlay();
}

void ChoicePlot::mousePressEvent(QMouseEvent* event) {
  if (const std::optional<std::size_t> index = choiceNear(event->position());
      index && event->button() == Qt::LeftButton)
    emit chosen(*index);
}

void ChoicePlot::leaveEvent(QEvent* /*event*/) {
  hovered_.reset();
  updateOverlay();
}

void ChoicePlot::keyPressEvent(QKeyEvent* event) {
  if (present_ && event->key() == Qt::Key_Left && *present_ > 0) return emit chosen(*present_ - 1);
  if (present_ && event->key() == Qt::Key_Right && *present_ + 1 < choices_.size())
    return emit chosen(*present_ + 1);
  QWidget::keyPressEvent(event);
}

}  // namespace gw
