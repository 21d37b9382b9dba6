#pragma once

#include <QWidget>

#include "ui/memory/memory_document.h"

class QGridLayout;
class QLabel;
class QPushButton;

namespace gw {

/// How many bytes the plan takes, what lies outside the arena, and whether it fits and runs.
class FiguresPanel : public QWidget {
  Q_OBJECT

 public:
  explicit FiguresPanel(MemoryDocument& document);

 private:
  QLabel* addFigure(const char* name, const QString& title, const QString& help);
  QLabel* captionOf(QLabel* figure) const;
  void showPlan();
  void showRun();
  void showBudget();

  MemoryDocument& document_;
  QGridLayout* grid_;
  QLabel* arena_;
  QLabel* bound_;
  QLabel* bookkeeping_;
  QLabel* weights_;
  QLabel* scratch_;
  QLabel* run_;
  QLabel* verdict_;
  QPushButton* searchHarder_;
};

}  // namespace gw
