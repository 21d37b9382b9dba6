#pragma once

#include <QFrame>

#include "ui/graph/document/graph_document.h"

class QLabel;

namespace gw {

class PassSlider;

/// Scrubs the After pane through the reduction, by rewrite or by pass.
class TimelineBar : public QFrame {
  Q_OBJECT

 public:
  explicit TimelineBar(GraphDocument& document);

  QList<QAction*> steps() const { return steps_; }

 private:
  void showReduction();
  void showPosition();
  void stepPass(int direction);

  GraphDocument& document_;
  PassSlider* slider_;
  QLabel* position_;
  /// For each position of the slider, the rewrites that are done.
  std::vector<std::size_t> stops_{0};
  QList<QAction*> steps_;
};

}  // namespace gw
