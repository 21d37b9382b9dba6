#pragma once

#include <QFont>
#include <QRectF>

#include "ui/common/painting.h"
#include "ui/graph/canvas/scene.h"

class QPainter;

namespace gw {

/// Below these scales, boxes lose their text and then their shape.
inline constexpr double kTextFromScale = 0.4;
inline constexpr double kShapesFromScale = 0.2;

QFont boxTitleFont();
QFont boxLineFont();
QFont edgeLabelFont();

/// Paints single boxes of a scene, with their marks.
class BoxPainter {
 public:
  BoxPainter(QPainter& painter, const Scene& scene, double scale)
      : painter_(painter), scene_(scene), scale_(scale) {}

  void paint(int index, const QRectF& rect);
  void paintSelection(const QRectF& rect);

 private:
  void paintCard(int index, const QRectF& rect);
  void paintText(const Box& box, const QRectF& rect);
  void paintTally(const Tally& tally, QRectF line);
  void paintOpeningSign(QPointF center);
  void paintBadge(Fate fate, QPointF center);
  void paintPin(QPointF corner);
  void paintWarning(QPointF center);

  QPainter& painter_;
  const Scene& scene_;
  double scale_;
  QFont titleFont_ = boxTitleFont();
  QFont lineFont_ = boxLineFont();
};

}  // namespace gw
