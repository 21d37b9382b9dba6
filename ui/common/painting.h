#pragma once

#include <vector>

#include <QBrush>
#include <QFont>
#include <QRectF>
#include <QString>

class QPainter;

/// What the graph, the memory map and the plots paint alike.
namespace gw {

/// One line in the painter's font, shortened in the middle if it does not fit.
void writeLine(QPainter& painter, QString text, const QRectF& rect, Qt::Alignment alignment,
               const QColor& color);

/// For ticks, legends and tags.
QFont smallFont();

/// A short text on a rounded ground, so that it can be read over anything.
QSizeF tagSizeOf(const QString& text);
void paintTag(QPainter& painter, const QString& text, const QRectF& rect, const QColor& ground,
              const QColor& color);

/// In the middle of an area that has nothing to show.
void paintHint(QPainter& painter, const QRectF& area, const QString& text);

struct LegendEntry {
  QString label;
  /// Painted after the label if `isScale`, and before it otherwise.
  QBrush swatch;
  bool isScale = false;
};

/// In one row, as far as they fit.
void paintLegend(QPainter& painter, const std::vector<LegendEntry>& entries, const QRectF& rect);

/// The smallest of 1, 2 and 5 times a power of ten that is at least `least`.
double roundStep(double least);

/// The outline of what a drag is about to select.
void paintBand(QPainter& painter, QPointF from, QPointF to);

}  // namespace gw
