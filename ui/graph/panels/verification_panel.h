#pragma once

#include <QWidget>

#include "ui/graph/document/graph_document.h"

class QLabel;
class QPushButton;

namespace gw {

class SizesTable;

/// The verdict, and what it is reached with: bound sizes, or the user's own inputs.
class VerificationPanel : public QWidget {
  Q_OBJECT

 public:
  explicit VerificationPanel(GraphDocument& document);

  void editSizes();
  void askForInputs();

 signals:
  void refused(const QString& reason);

 private:
  void showVerdict();
  void showRecipe();
  void setInputsFile(const QString& path);

  GraphDocument& document_;
  QLabel* verdict_;
  QLabel* details_;
  SizesTable* sizes_;
  QPushButton* inputs_;
};

/// "Verified, largest difference 2e-6", or what is going on instead.
QString verdictText(const GraphDocument& document);

}  // namespace gw
