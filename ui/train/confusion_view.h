#pragma once

#include <QWidget>

#include "ui/train/run_control.h"

namespace gw {

/// The selected run's last validation: a row for each true class, a column for each guess.
class ConfusionView : public QWidget {
  Q_OBJECT

 public:
  explicit ConfusionView(const RunControl& runs);

  QRectF cellRect(std::size_t truth, std::size_t guess) const;
  /// Empty outside the cells.
  QString describeCellAt(QPointF point) const;

 protected:
  void paintEvent(QPaintEvent* event) override;
  bool event(QEvent* event) override;

 private:
  void readRun();
  std::int64_t samplesOf(std::size_t truth) const;

  const RunControl& runs_;
  std::vector<std::string> names_;
  std::vector<std::int64_t> counts_;
};

}  // namespace gw
