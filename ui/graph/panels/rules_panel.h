#pragma once

#include <QWidget>

#include "ui/graph/document/graph_document.h"

class QCheckBox;
class QComboBox;
class QTreeWidget;
class QTreeWidgetItem;

namespace gw {

/// The level, and a checkbox and a count for each rule under its set.
class RulesPanel : public QWidget {
  Q_OBJECT

 public:
  explicit RulesPanel(GraphDocument& document);

 private:
  void showRecipe();
  void showCounts();
  void toggle(const QTreeWidgetItem* item);

  GraphDocument& document_;
  QComboBox* level_;
  QCheckBox* rounding_;
  QTreeWidget* tree_;
  std::vector<std::pair<const RuleInfo*, QTreeWidgetItem*>> rules_;
};

}  // namespace gw
