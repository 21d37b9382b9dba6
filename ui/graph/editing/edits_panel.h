#pragma once

#include <QWidget>

#include "ui/graph/document/graph_document.h"

class QLabel;
class QListWidget;
class QMenu;

namespace gw {

/// The edits with their checks, and below them the findings that an edit would remedy.
class EditsPanel : public QWidget {
  Q_OBJECT

 public:
  EditsPanel(GraphDocument& document, QMenu* additions);

 private:
  void showEdits();
  void showOffers();
  void offer(const char* name, const QString& finding, const QString& remedy, const Edits& edits);
  void showEffectOf(int row);
  void changeCurrent();

  GraphDocument& document_;
  QListWidget* list_;
  QLabel* note_;
  QWidget* offers_;
};

}  // namespace gw
