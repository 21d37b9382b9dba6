#pragma once

#include <QWidget>

#include "ui/graph/document/graph_document.h"

class QTabBar;

namespace gw {

class SizesTable;

/// The rewrites, and behind them the rules or the settings of the stage that is shown.
class ChangesTabs : public QWidget {
  Q_OBJECT

 public:
  ChangesTabs(GraphDocument& document, QWidget* rewrites, QWidget* quantizing);
};

/// The inspector, and behind it the sizes. A new selection brings the inspector back.
class DetailsTabs : public QWidget {
  Q_OBJECT

 public:
  DetailsTabs(GraphDocument& document, QWidget* inspector);

  void editSizes();

 signals:
  void refused(const QString& reason);

 private:
  SizesTable* sizes_;
  QTabBar* tabs_;
};

}  // namespace gw
