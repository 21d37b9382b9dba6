#pragma once

#include <map>

#include <QWidget>

#include "ui/memory/memory_document.h"

class QCheckBox;
class QComboBox;
class QFormLayout;
class QLineEdit;

namespace gw {

/// What is planned, and for which runtime.
class PlannerPanel : public QWidget {
  Q_OBJECT

 public:
  explicit PlannerPanel(MemoryDocument& document);

  void editBudget();

 signals:
  void refused(const QString& reason);

 private:
  void addIngredient(Alternative ingredient, const char* name, const QString& text, const QString& help);
  void change(const QString& description, const std::function<void(MemoryRecipe&)>& edit);
  void takeBudget();
  void showRecipe();

  MemoryDocument& document_;
  QFormLayout* form_;
  QComboBox* model_;
  QComboBox* runtime_;
  QComboBox* strategy_;
  std::map<Alternative, QCheckBox*> ingredients_;
  QCheckBox* keepsOffsets_;
  QComboBox* alignment_;
  QLineEdit* budget_;
};

}  // namespace gw
