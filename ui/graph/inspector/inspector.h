#pragma once

#include <QTextBrowser>

#include "ui/graph/document/graph_document.h"

namespace gw {

/// Describes the selection, or the whole model if nothing is selected.
class Inspector : public QTextBrowser {
  Q_OBJECT

 public:
  explicit Inspector(GraphDocument& document);

 signals:
  void actionRequested(const QString& name);
  void weightRequested(const gw::Model& model, const QString& name, const gw::Tensor& tensor);

 private:
  void showSelection();
  /// The same, without losing the place.
  void refresh();
  void follow(const QUrl& link);

  GraphDocument& document_;
};

}  // namespace gw
