#pragma once

#include <QFrame>

#include "ui/graph/document/graph_document.h"

class QLabel;
class QLineEdit;

namespace gw {

/// Finds nodes by operator, by name or by the name of a tensor that they make or hold.
class FindBar : public QFrame {
  Q_OBJECT

 public:
  explicit FindBar(GraphDocument& document);

  /// Shows the bar, ready to search one side.
  void begin(Side side);

 signals:
  void closed();

 protected:
  void keyPressEvent(QKeyEvent* event) override;

 private:
  void search();
  void step(int direction);

  GraphDocument& document_;
  Side side_ = Side::Before;
  QLineEdit* query_;
  QLabel* position_;
  std::vector<Selection> matches_;
  std::ptrdiff_t current_ = -1;
};

}  // namespace gw
