#pragma once

#include "ui/common/action_set.h"
#include "ui/graph/document/graph_document.h"

class QMenu;

namespace gw {

/// Starting to quantize, choosing its data, and keeping layers in float.
class QuantizeActions : public QObject {
  Q_OBJECT

 public:
  QuantizeActions(GraphDocument& document, QWidget& owner);

  void setTrainingData(std::function<DataSource()> source) { trainingData_ = std::move(source); }

  const MenuActions& forMenus() const { return actions_; }
  QAction* start() const { return start_; }
  QAction* keepInFloat() const { return keepInFloat_; }

  /// Names the data, and opens the ways to choose other.
  QWidget* dataButton(const char* name);

 private:
  void useData(std::optional<DataSource> source);
  void update();

  GraphDocument& document_;
  std::function<DataSource()> trainingData_;
  ActionSet actions_;
  QAction* start_;
  QAction* keepInFloat_;
  QMenu* dataMenu_;
};

}  // namespace gw
