#pragma once

#include <array>

#include "ui/common/job.h"
#include "ui/graph/values/tensor_view.h"

namespace gw {

/// Under the panes: a weight, or a tensor before and after.
class TensorPanel : public QWidget {
  Q_OBJECT

 public:
  struct Findings {
    /// One or two.
    std::vector<Exhibit> exhibits;
    QString remark;
  };
  using Fetch = std::function<Findings(const Progress&)>;

  /// The action is offered beside values that depend on the sample.
  explicit TensorPanel(QAction* chooseSample);

  void showWeight(const QString& name, const Fetch& fetch) { load(tr("Weight"), name, fetch, false); }
  void showValues(const QString& name, const Fetch& fetch) { load(tr("Values"), name, fetch, true); }
  bool isShowingValues() const { return !isHidden() && !sample_->isHidden(); }
  void dismiss();

  Job& job() { return loading_; }

 private:
  void load(const QString& title, const QString& name, const Fetch& fetch, bool dependsOnSample);
  void showFindings(const Findings& findings);

  QLabel* title_ = nullptr;
  QLabel* name_;
  QLabel* remark_;
  QWidget* sample_;
  QAction* numbers_;
  std::array<TensorView*, 2> views_;
  Job loading_;
};

}  // namespace gw
