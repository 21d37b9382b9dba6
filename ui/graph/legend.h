#pragma once

#include <QFrame>

#include "ui/graph/graph_document.h"

class QComboBox;

namespace gw {

/// Chooses what the boxes' colours stand for, and explains them.
class Legend : public QFrame {
  Q_OBJECT

 public:
  explicit Legend(GraphDocument& document);

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  struct Entry {
    QString label;
    /// Painted after the label if `isScale`, and before it otherwise.
    QBrush swatch;
    bool isScale = false;
  };

  void listEntries();

  GraphDocument& document_;
  QComboBox* coloring_;
  std::vector<Entry> entries_;
};

}  // namespace gw
