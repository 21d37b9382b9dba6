#pragma once

#include "ui/common/choice_plot.h"
#include "ui/memory/memory_document.h"

class QComboBox;
class QLabel;
class QStackedWidget;

namespace gw {

/// The arena's size against a dimension, or the reason why there is none. Clicking a point binds that size.
class SizePlotPanel : public QWidget {
  Q_OBJECT

 public:
  explicit SizePlotPanel(MemoryDocument& document);

 private:
  void refresh();
  void showPoints();
  void bind(std::size_t point);

  MemoryDocument& document_;
  QComboBox* dims_;
  QStackedWidget* pages_;
  QLabel* note_;
  ChoicePlot* plot_;
};

}  // namespace gw
