#include "ui/common/painting.h"

#include <algorithm>
#include <cmath>

#include <QGuiApplication>
#include <QPainter>

#include "ui/common/theme.h"

namespace gw {

void writeLine(QPainter& painter, QString text, const QRectF& rect, Qt::Alignment alignment,
               const QColor& color) {
  // XML has no way to hold these.
  std::ranges::replace_if(
      text, [](QChar one) { return one.unicode() < ' ' || one.isNonCharacter(); },
      QChar(QChar::ReplacementCharacter));
  const QFontMetricsF metrics(painter.font());
  double width = metrics.horizontalAdvance(text);
  if (width > rect.width() + 1) {
    text = metrics.elidedText(text, Qt::ElideMiddle, rect.width() + 1);
    width = metrics.horizontalAdvance(text);
  }
  const double share = alignment & Qt::AlignRight ? 1 : (alignment & Qt::AlignHCenter ? 0.5 : 0);
  painter.setPen(color);
  painter.drawText(QPointF(rect.left() + (rect.width() - width) * share,
                           rect.center().y() + (metrics.ascent() - metrics.descent()) / 2),
                   text);
}

QFont smallFont() {
  QFont font = QGuiApplication::font();
  font.setPixelSize(11);
  return font;
}

QSizeF tagSizeOf(const QString& text) {
  return {std::ceil(QFontMetricsF(smallFont()).horizontalAdvance(text)) + 12, 18};
}

void paintTag(QPainter& painter, const QString& text, const QRectF& rect, const QColor& ground,
              const QColor& color) {
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setFont(smallFont());
  painter.setPen(Qt::NoPen);
  painter.setBrush(ground);
  painter.drawRoundedRect(rect, 4, 4);
  writeLine(painter, text, rect.adjusted(4, 0, -4, 0), Qt::AlignHCenter, color);
  painter.restore();
}

void paintLegend(QPainter& painter, const std::vector<LegendEntry>& entries, const QRectF& rect) {
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setFont(smallFont());
  double x = rect.left();
  const auto paintSwatch = [&](const QBrush& brush, double length) {
    painter.setPen(theme().border);
    painter.setBrush(brush);
    painter.drawRoundedRect(QRectF(x, rect.center().y() - 5.5, length, 11), 2, 2);
    x += length + 4;
  };
  for (const LegendEntry& entry : entries) {
    const double length = QFontMetricsF(painter.font()).horizontalAdvance(entry.label);
    if (x + length + 15 > rect.right()) break;
    if (!entry.isScale && entry.swatch != Qt::NoBrush) paintSwatch(entry.swatch, 11);
    writeLine(painter, entry.label, {x, rect.top(), length, rect.height()}, Qt::AlignLeft, theme().mutedText);
    x += length + (entry.isScale ? 4 : 9);
    if (entry.isScale) paintSwatch(entry.swatch, 140);
  }
  painter.restore();
}

double roundStep(double least) {
  const double power = std::pow(10.0, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least) return factor * power;
  }
  return 10 * power;
}

void paintBand(QPainter& painter, QPointF from, QPointF to) {
  painter.setPen(QPen(theme().accent, 1, Qt::DashLine));
  painter.setBrush(Qt::NoBrush);
  painter.drawRect(QRectF(from, to).normalized());
}

void paintHint(QPainter& painter, const QRectF& area, const QString& text) {
  painter.setPen(theme().mutedText);
  painter.setFont(smallFont());
  const QRectF room = area.adjusted(16, 0, -16, 0);
  painter.fillRect(
      painter.boundingRect(room, Qt::AlignCenter | Qt::TextWordWrap, text).adjusted(-6, -3, 6, 3),
      theme().canvas);
  painter.drawText(room, Qt::AlignCenter | Qt::TextWordWrap, text);
}

}  // namespace gw
