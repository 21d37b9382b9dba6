#pragma once

#include <QFrame>

#include "ui/common/painting.h"
#include "ui/graph/document/graph_document.h"

class QComboBox;

namespace gw {

/// Chooses what the boxes' colours stand for, and explains them.
class Legend : public QFrame {
  Q_OBJECT

 public:
  Legend(GraphDocument& document, QAction* openProfile);

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  void listEntries();

  GraphDocument& document_;
  QComboBox* coloring_;
  std::vector<LegendEntry> entries_;
};

}  // namespace gw
