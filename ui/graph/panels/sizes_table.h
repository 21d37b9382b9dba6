#pragma once

#include <QTreeWidget>

#include "ui/graph/document/graph_document.h"

namespace gw {

/// The open model's dynamic dimensions and its inputs, each with the size that the user bound it to.
class SizesTable : public QTreeWidget {
  Q_OBJECT

 public:
  explicit SizesTable(GraphDocument& document);

  void editFirst();

 signals:
  void refused(const QString& reason);

 private:
  void listSizes();
  void showRecipe();
  void bind(const QTreeWidgetItem* item);

  GraphDocument& document_;
};

}  // namespace gw
