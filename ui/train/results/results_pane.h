#pragma once

#include <QWidget>

#include "ui/train/results/run_results.h"

class QLabel;

namespace gw {

class CheckList;
class ConfusionView;
class RegressionPlot;

/// The scores of a result, its confusion matrix or its regression plot, and the samples behind them.
class ResultsPane : public QWidget {
  Q_OBJECT

 public:
  ResultsPane(RunResults& results, const RunControl& runs, QAction* predict);

 protected:
  void showEvent(QShowEvent* event) override;
  void hideEvent(QHideEvent* event) override;

 private:
  void showResults();
  void showLists();
  void showSamples(const Predictions& predictions, std::vector<std::size_t> places);

  RunResults& results_;
  const RunControl& runs_;
  QLabel* summary_;
  ConfusionView* confusion_;
  RegressionPlot* regression_;
  CheckList* classes_;
  CheckList* samples_;
  std::shared_ptr<const Predictions> listed_;
};

}  // namespace gw
