#pragma once

#include <QWidget>

#include "ui/graph/document/graph_document.h"

class QLabel;
class QLineEdit;
class QPushButton;

namespace gw {

/// The verdict, and what it is reached with: the tolerance, and the user's own sample.
class VerificationPanel : public QWidget {
  Q_OBJECT

 public:
  /// Takes over `dataChoice`, which it shows for a second model that is quantized.
  VerificationPanel(GraphDocument& document, QAction* chooseSample, QWidget* dataChoice);

 signals:
  void refused(const QString& reason);

 private:
  void showVerdict();
  void showRecipe();
  void takeTolerance();

  GraphDocument& document_;
  QLabel* verdict_;
  QLabel* details_;
  QLineEdit* tolerance_;
  QPushButton* inputs_;
  QWidget* data_;
};

/// "Verified, largest difference 2e-6", or what is going on instead.
QString verdictText(const GraphDocument& document);

}  // namespace gw
