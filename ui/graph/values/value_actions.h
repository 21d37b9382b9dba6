#pragma once

#include "ui/common/action_set.h"
#include "ui/graph/document/graph_document.h"

namespace gw {

class TensorPanel;

/// The commands that run the model on a sample and show what its tensors hold.
class ValueActions : public QObject {
  Q_OBJECT

 public:
  ValueActions(GraphDocument& document, QWidget& owner);

  TensorPanel* panel() const { return panel_; }
  QAction* showValues() const { return showValues_; }
  QAction* chooseSample() const { return chooseSample_; }
  QAction* openProfile() const { return openProfile_; }
  QList<QAction*> forMenu() const { return actions_.run; }
  QList<Job*> jobs();

  void showWeight(Side side, ValueId weight);
  void useSample(const QString& path);
  void readProfile(const QString& path);

 signals:
  void noted(const QString& message);

 private:
  /// The selected edge or port, or the selected node's first result.
  std::optional<PickedEdge> selectedTensor() const;
  void followSelection();
  void showSelectedValues();
  void goToFirstNaN();
  void goToFirstDeparture();
  void goTo(NodeId node, Side side);

  GraphDocument& document_;
  ActionSet actions_;
  QAction* showValues_;
  QAction* chooseSample_;
  QAction* openProfile_;
  TensorPanel* panel_;
  Job searching_;
  Job reading_;
  bool awaitsDepartures_ = false;
};

}  // namespace gw
