#pragma once

#include <QWidget>

#include "core/graph/model.h"
#include "core/tensor/summary.h"
#include "ui/common/job.h"

class QLabel;

namespace gw {

class HistogramView;
class WeightTableModel;

/// One weight as statistics, a histogram and a table.
class WeightPanel : public QWidget {
  Q_OBJECT

 public:
  WeightPanel();

  /// `model` is only asked whether its data files are still as they were read.
  void showWeight(const Model& model, const QString& name, const Tensor& tensor);
  void dismiss();

  Job& job() { return summarizing_; }

 private:
  void showSummary(const TensorSummary& summary, std::int64_t count);

  QLabel* name_;
  QLabel* statistics_;
  HistogramView* histogram_;
  WeightTableModel* values_;
  Job summarizing_;
};

}  // namespace gw
