#include "ui/graph/canvas/box_painter.h"

#include <QGuiApplication>
#include <QPainter>
#include <QPainterPath>

#include "core/base/text.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"

namespace gw {
namespace {

constexpr double kRadius = 5;

QFont canvasFont(int pixels, QFont::Weight weight) {
  QFont font = QGuiApplication::font();
  font.setPixelSize(pixels);
  font.setWeight(weight);
  font.setHintingPreference(QFont::PreferNoHinting);  // Hinted widths do not scale with the boxes.
  return font;
}

QRectF firstLineOf(const Box& box, const QRectF& rect) {
  return {rect.left() + BoxMetrics::kSidePadding,
          rect.top() + BoxMetrics::kTitleHeight + (box.port ? -1 : BoxMetrics::kLinesPadding),
          rect.width() - 2 * BoxMetrics::kSidePadding, BoxMetrics::kLineHeight};
}

}  // namespace

QFont boxTitleFont() {
  return canvasFont(12, QFont::DemiBold);
}

QFont boxLineFont() {
  return canvasFont(10, QFont::Normal);
}

QFont edgeLabelFont() {
  return canvasFont(10, QFont::Normal);
}

void BoxPainter::paint(int index, const QRectF& rect) {
  if (scale_ < kShapesFromScale)
    return painter_.fillRect(QRectF(rect.topLeft(), rect.size().expandedTo({1.5 / scale_, 1 / scale_})),
                             scene_.markOf(index));
  const Box& box = scene_.drawing->boxes[index];
  paintCard(index, rect);
  if (scale_ >= kTextFromScale) {
    paintText(box, rect);
    if (const auto tally = scene_.tallies.find(index); tally != scene_.tallies.end())
      paintTally(tally->second, firstLineOf(box, rect));
    if (box.hasBody || !box.group.empty())
      paintOpeningSign(rect.topLeft() + QPointF(12, BoxMetrics::kTitleHeight / 2));
  }
  if (scene_.facts && scene_.facts->contradictions().contains(box.node)) paintWarning(rect.topLeft());
  if (scene_.pinned.contains(box.node)) paintPin(rect.topLeft());
  if (scene_.fateOf(index) != Fate::None) paintBadge(scene_.fateOf(index), rect.topRight() + QPointF(-1, 1));
}

void BoxPainter::paintCard(int index, const QRectF& rect) {
  const Box& box = scene_.drawing->boxes[index];
  const double radius = box.port ? BoxMetrics::kTitleHeight / 2 : kRadius;
  QPen outline(theme().tinted(theme().edge, 0.8), 1);
  if (!box.group.empty()) {
    // A second card behind it says that there is more.
    painter_.setPen(outline);
    painter_.setBrush(theme().window);
    painter_.drawRoundedRect(rect.translated(3, 3), radius, radius);
  }
  painter_.setPen(Qt::NoPen);
  painter_.setBrush(scene_.fillOf(index));
  painter_.drawRoundedRect(rect, radius, radius);
  if (!box.port && !scene_.heat.empty() && !scene_.heat[index]) {
    painter_.setBrush(QBrush(theme().border, Qt::BDiagPattern));
    painter_.drawRoundedRect(rect, radius, radius);
  }
  if (!box.port && !box.lines.empty()) {
    const QRectF body = rect.adjusted(0, BoxMetrics::kTitleHeight, 0, 0);
    painter_.setBrush(theme().panel);
    painter_.drawRoundedRect(body, radius, radius);
    painter_.drawRect(QRectF(body.topLeft(), QSizeF(body.width(), radius)));
  }
  const Fate fate = scene_.fateOf(index);
  if (fate == Fate::Removed || fate == Fate::Added)
    outline = QPen(colorOf(fate), std::max(1.6, 1.2 / scale_));
  if (fate == Fate::Removed && scale_ >= kTextFromScale) outline.setDashPattern({3, 1.8});
  painter_.setPen(outline);
  painter_.setBrush(Qt::NoBrush);
  painter_.drawRoundedRect(rect, radius, radius);
}

void BoxPainter::paintText(const Box& box, const QRectF& rect) {
  const double inset =
      BoxMetrics::kSidePadding + (box.hasBody || !box.group.empty() ? BoxMetrics::kSignWidth : 0);
  painter_.setFont(titleFont_);
  writeLine(painter_, qt(box.title),
            {rect.left() + inset, rect.top(), rect.width() - 2 * inset, BoxMetrics::kTitleHeight},
            Qt::AlignHCenter, theme().text);
  painter_.setFont(lineFont_);
  QRectF line = firstLineOf(box, rect);
  for (const BoxLine& entry : box.lines) {
    const QString label = qt(entry.label);
    if (label.isEmpty()) {
      writeLine(painter_, qt(entry.text), line, Qt::AlignHCenter, theme().mutedText);
    } else {
      writeLine(painter_, label, line, Qt::AlignLeft, theme().mutedText);
      writeLine(painter_, qt(entry.text),
                line.adjusted(QFontMetricsF(lineFont_).horizontalAdvance(label) + 4, 0, 0, 0), Qt::AlignRight,
                theme().text);
    }
    if (scene_.removedConstants.contains(entry.constant))
      painter_.fillRect(QRectF(rect.left() + 2.5, line.center().y() - 0.5, 4, 1.5), theme().removed);
    line.translate(0, BoxMetrics::kLineHeight);
  }
}

void BoxPainter::paintTally(const Tally& tally, QRectF line) {
  for (const Fate fate : {Fate::Added, Fate::Removed}) {
    const int count = fate == Fate::Added ? tally.added : tally.removed;
    if (count == 0) continue;
    const QString text = (fate == Fate::Added ? "+" : "−") + qt(formatCount(count));
    writeLine(painter_, text, line, Qt::AlignRight, colorOf(fate));
    line.setRight(line.right() - QFontMetricsF(lineFont_).horizontalAdvance(text) - 5);
  }
}

void BoxPainter::paintOpeningSign(QPointF center) {
  painter_.setPen(QPen(theme().mutedText, 1.5, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
  painter_.drawPolyline(
      QPolygonF({center + QPointF(-1.5, -3.5), center + QPointF(2, 0), center + QPointF(-1.5, 3.5)}));
}

/// A minus, a plus or a tilde, so that colour is never the only difference.
void BoxPainter::paintBadge(Fate fate, QPointF center) {
  painter_.setPen(QPen(theme().canvas, 1));
  painter_.setBrush(colorOf(fate));
  painter_.drawEllipse(center, 7, 7);
  QPainterPath sign(center - QPointF(3.4, 0));
  if (fate == Fate::Changed) {
    sign.cubicTo(center + QPointF(-1, -5), center + QPointF(1, 5), center + QPointF(3.4, 0));
  } else {
    sign.lineTo(center + QPointF(3.4, 0));
  }
  if (fate == Fate::Added) {
    sign.moveTo(center - QPointF(0, 3.4));
    sign.lineTo(center + QPointF(0, 3.4));
  }
  painter_.strokePath(sign, QPen(theme().canvas, 1.6, Qt::SolidLine, Qt::RoundCap));
}

void BoxPainter::paintPin(QPointF corner) {
  painter_.setPen(QPen(theme().text, 1.5, Qt::SolidLine, Qt::RoundCap));
  painter_.drawLine(corner, corner + QPointF(7, 7));
  painter_.setPen(QPen(theme().canvas, 1));
  painter_.setBrush(theme().accent);
  painter_.drawEllipse(corner - QPointF(1, 1), 5, 5);
}

void BoxPainter::paintWarning(QPointF center) {
  painter_.setPen(QPen(theme().canvas, 1));
  painter_.setBrush(theme().removed);
  painter_.drawConvexPolygon(
      QPolygonF({center + QPointF(0, -10), center + QPointF(10, 7), center + QPointF(-10, 7)}));
  painter_.fillRect(QRectF(center + QPointF(-0.9, -4), QSizeF(1.8, 5.5)), theme().canvas);
  painter_.fillRect(QRectF(center + QPointF(-0.9, 3), QSizeF(1.8, 1.8)), theme().canvas);
}

void BoxPainter::paintSelection(const QRectF& rect) {
  const double gap = std::max(4.0, 3 / scale_);
  QColor glow = theme().accent;
  glow.setAlpha(26);
  painter_.setPen(QPen(theme().accent, std::max(2.0, 1.5 / scale_)));
  painter_.setBrush(glow);
  painter_.drawRoundedRect(rect.adjusted(-gap, -gap, gap, gap), kRadius + gap, kRadius + gap);
}

}  // namespace gw
