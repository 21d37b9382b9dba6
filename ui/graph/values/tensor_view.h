#pragma once

#include <QWidget>

#include "core/tensor/summary.h"
#include "ui/graph/values/feature_maps.h"

class QLabel;
class QStackedWidget;

namespace gw {

class HistogramView;
class TensorTableModel;

/// A tensor, worked up in the background for showing.
struct Exhibit {
  static Exhibit of(QString caption, const Tensor& tensor, const Progress& progress);

  QString caption;
  /// Its statistics, or why there is no tensor.
  QString text;
  Tensor tensor;
  TensorSummary summary;
  FeatureMaps maps;
};

/// Statistics above a histogram, beside the feature maps or the numbers.
class TensorView : public QWidget {
  Q_OBJECT

 public:
  TensorView();

  void showExhibit(const Exhibit& exhibit);
  void preferNumbers(bool prefers);

 private:
  QLabel* caption_;
  QLabel* statistics_;
  HistogramView* histogram_;
  FeatureMapsView* maps_;
  TensorTableModel* numbers_;
  QStackedWidget* pages_;
  bool hasMaps_ = false;
};

}  // namespace gw
