#pragma once

#include <QWidget>

#include "ui/memory/memory_document.h"

class QLabel;
class QTabBar;
class QTableView;

namespace gw {

class TextTableModel;

/// The tensors alive at the cursor, those in the budget's way, and those that could not be planned.
class TensorLists : public QWidget {
  Q_OBJECT

 public:
  explicit TensorLists(MemoryDocument& document);

 signals:
  void openRequested();

 private:
  enum class Tab : std::uint8_t { Alive, InTheWay, Unplanned };

  Tab tab() const;
  void showTab(Tab tab);
  void list();
  QString captionOf(const MappedPlan& planned) const;
  void showSelection();
  void pick(int row);

  MemoryDocument& document_;
  QTabBar* tabs_;
  QLabel* caption_;
  QTableView* table_;
  TextTableModel* rows_;
  std::vector<std::size_t> listed_;
  std::optional<std::int64_t> listedBudget_;
  bool isShowingSelection_ = false;
};

}  // namespace gw
