#pragma once

#include <QTextBrowser>

#include "ui/graph/inspector/inspector_page.h"

namespace gw {

/// Describes the selection, or the whole model if nothing is selected.
class Inspector : public QTextBrowser {
  Q_OBJECT

 public:
  explicit Inspector(GraphDocument& document);

  void setActions(const InspectorActions& actions) { actions_ = actions; }

 signals:
  void weightRequested(gw::Side side, gw::ValueId weight);

 private:
  void showSelection();
  /// The same, without losing the place.
  void refresh();
  void follow(const QUrl& link);

  GraphDocument& document_;
  InspectorActions actions_{};
  QList<QAction*> linked_;
  /// The links on the page are of another reduction.
  bool isStale_ = false;
};

}  // namespace gw
