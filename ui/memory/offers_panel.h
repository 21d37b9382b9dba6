#pragma once

#include <QWidget>

#include "ui/memory/memory_document.h"

class QLabel;

namespace gw {

class ChoicePlot;

/// What would bring the model within its budget, each with its arena and its price. A click applies one.
class OffersPanel : public QWidget {
  Q_OBJECT

 public:
  explicit OffersPanel(MemoryDocument& document);

 signals:
  /// The Graph workspace asks for it.
  void dataNeeded();

 private:
  void refresh();
  void offer(const char* name, const QString& remedy, const QString& price, bool fits,
             const std::function<void(Recipe&)>& apply);

  MemoryDocument& document_;
  QLabel* note_;
  QWidget* offers_;
};

/// The arenas that tiling reaches, against the arithmetic that it adds. A click takes one.
class TilingPlotPanel : public QWidget {
  Q_OBJECT

 public:
  explicit TilingPlotPanel(MemoryDocument& document);

  bool hasChoices() const { return document_.isFitting() && series_.size() > 1; }

 private:
  void refresh();

  MemoryDocument& document_;
  ChoicePlot* plot_;
  std::vector<FitPoint> series_;
};

}  // namespace gw
