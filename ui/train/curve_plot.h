#pragma once

#include "ui/common/plot.h"
#include "ui/train/run_control.h"

namespace gw {

/// One measure of the shown runs, over their epochs or steps. The wheel zooms, a drag pans, and a double
/// click fits.
class CurvePlot : public Plot {
  Q_OBJECT

 public:
  /// The score is the accuracy, or R² for a regression.
  enum class Measure : std::uint8_t { Loss, Score, Rate };

  CurvePlot(const RunControl& runs, Measure measure, const char* name);

  void setSmoothing(double smoothing);
  void setLogarithmic(bool isLog);
  /// Steps are also shown where epochs are not known, or too few to mark an axis.
  void setByEpoch(bool isByEpoch);
  void fit();

  const std::vector<LegendEntry>& legend() const { return legend_; }
  const QList<Curve>& shownCurves() const { return shown_; }
  const QList<QPointF>& bestPoints() const { return best_; }
  /// What stands beside the pointer: where it is, and a line for each curve.
  QStringList readout() const;
  /// A picture, or for a name that ends in .csv the points without smoothing.
  void exportTo(const std::filesystem::path& path);

 protected:
  void paintOverlay(QPainter& painter) const override;
  void showEvent(QShowEvent* event) override;
  void leaveEvent(QEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;

 private:
  /// Of training and of validation; null where there is none.
  std::array<const BoundedSeries*, 2> seriesOf(const RunRecord& run) const;
  bool showsR2() const;
  bool countsEpochs() const;
  double unitFactor() const { return measure_ == Measure::Score && !showsR2() ? 100 : 1; }
  void showRuns();
  void addRun(const RunRecord& run, double stepsPerUnit);
  void zoomTo(const Scale& wanted);
  Scale valuesWithin(const Scale& across) const;
  std::optional<QPointF> pointAtPointer(const Curve& curve) const;
  void paintReadout(QPainter& painter) const;

  const RunControl& runs_;
  Measure measure_;
  double smoothing_ = 0.8;
  bool isLog_ = false;
  bool isByEpoch_ = true;
  Scale whole_;
  std::optional<Scale> zoomed_;
  std::optional<QPointF> pointer_;
  QList<Curve> shown_;
  /// One for each curve.
  QStringList labels_;
  std::vector<LegendEntry> legend_;
  /// The curves that are validations, whose points are marked.
  std::vector<qsizetype> marked_;
  QList<QPointF> best_;
};

}  // namespace gw
