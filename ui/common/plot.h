#pragma once

#include <array>
#include <filesystem>
#include <optional>

#include <QWidget>

#include "ui/common/painting.h"
#include "ui/common/scale.h"

class QCategoryAxis;
class QChart;
class QChartView;
class QLineSeries;

namespace gw {

/// Curves between labelled axes. The only class that sees Qt Charts; subclasses add marks and gestures.
/// Qt Charts is given fractions of the axes, since its own log axis blanks a series that has a zero.
class Plot : public QWidget {
  Q_OBJECT

 public:
  struct Axis {
    Scale scale;
    QString title;
    /// Whether an axis across has only whole numbers.
    bool isCount = true;

    bool operator==(const Axis&) const = default;
  };

  struct Axes {
    Axis bottom;
    Axis left;
    std::optional<Axis> right;
    /// The bottom axis in another unit.
    std::optional<Axis> top;

    bool operator==(const Axes&) const = default;
  };

  struct Curve {
    /// By ascending x. They are thinned to what the pixels can show, and those that are not finite are left
    /// out.
    QList<QPointF> points;
    QColor color;
    double width = 2;
    /// Such a curve is dashed.
    bool usesRightAxis = false;
  };

  Plot();

  const Axes& axes() const { return axes_; }
  void setContent(const Axes& axes, QList<Curve> curves);

  QRectF plotArea() const;
  QPointF toPixel(QPointF value, bool usesRightAxis = false) const;
  QPointF toValue(QPointF pixel, bool usesRightAxis = false) const;

  /// As it is shown, without what only serves the pointer.
  void saveAsPicture(const std::filesystem::path& path);

 protected:
  virtual void paintOverlay(QPainter& painter) const = 0;
  bool isSavingPicture() const { return isSavingPicture_; }
  void updateOverlay();
  void resizeEvent(QResizeEvent* event) override;

 private:
  class View;

  const Scale& uprightScale(bool usesRightAxis) const {
    return (usesRightAxis && axes_.right ? *axes_.right : axes_.left).scale;
  }
  void applyTheme();
  void showAxes();
  void showCurves();

  QChart* chart_;
  QChartView* view_;
  /// Bottom, left, right and top.
  std::array<QCategoryAxis*, 4> chartAxes_{};
  QList<QLineSeries*> series_;
  Axes axes_;
  QList<Curve> curves_;
  bool isSavingPicture_ = false;
};

}  // namespace gw
