#pragma once

#include <array>

#include <QFrame>

#include "ui/memory/map_canvas.h"
#include "ui/memory/memory_document.h"

class QLabel;
class QPushButton;

namespace gw {

/// The user's plan, and beside it an alternative at the same scale.
class MapsView : public QWidget {
  Q_OBJECT

 public:
  explicit MapsView(MemoryDocument& document);

  MapCanvas& canvas(std::size_t side = 0) const { return *panes_.at(side).canvas; }
  /// Of the maps that are showing.
  std::vector<MapScene> scenes() const;
  QStringList captions() const;

 private:
  class LegendBar;

  struct Pane {
    QWidget* whole = nullptr;
    QLabel* title = nullptr;
    QLabel* figures = nullptr;
    MapCanvas* canvas = nullptr;
  };

  QWidget* createPane(std::size_t side);
  QWidget* createNotice();
  void showPlans();
  void showNotice();
  void showMarks();
  void shareScale();

  MemoryDocument& document_;
  std::array<Pane, 2> panes_;
  QWidget* notice_ = nullptr;
  QLabel* noticeText_ = nullptr;
  QPushButton* suggestion_ = nullptr;
  LegendBar* legend_;
};

}  // namespace gw
