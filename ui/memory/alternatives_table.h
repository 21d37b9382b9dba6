#pragma once

#include <QWidget>

#include "ui/memory/memory_document.h"

class QTableView;

namespace gw {

class TextTableModel;

/// The arena under other choices. Picking one shows its map beside the user's own.
class AlternativesTable : public QWidget {
  Q_OBJECT

 public:
  explicit AlternativesTable(MemoryDocument& document);

 private:
  void list();
  void toggle(int row);

  MemoryDocument& document_;
  QTableView* table_;
  TextTableModel* rows_;
  std::vector<Alternative> listed_;
};

}  // namespace gw
