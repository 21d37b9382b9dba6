#pragma once

#include <QFrame>

#include "ui/graph/document/graph_document.h"

class QHBoxLayout;

namespace gw {

/// The breadcrumb that leads back out of subgraphs and a focus, and buttons for the view's main actions.
class ViewBar : public QFrame {
  Q_OBJECT

 public:
  ViewBar(GraphDocument& document, const QList<QAction*>& actions);

 private:
  void showPath();

  GraphDocument& document_;
  QHBoxLayout* crumbs_;
  QStringList shownTitles_;
};

}  // namespace gw
