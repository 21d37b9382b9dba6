#pragma once

#include "ui/common/plot.h"

namespace gw {

/// A few points, each of which is a choice. A click or an arrow key takes one.
class ChoicePlot : public Plot {
  Q_OBJECT

 public:
  struct Choice {
    QPointF value;
    /// Shown while it is the present one, or under the pointer.
    QString label;
  };

  /// A dashed line across, such as a budget.
  struct Limit {
    double value;
    QString label;
  };

  ChoicePlot(const char* name, const QString& description);

  /// In the order in which Right steps through them.
  void setChoices(const Axes& axes, std::vector<Choice> choices, std::optional<std::size_t> present);
  /// The points stay, so that nothing flickers, but cannot be taken until there are new ones.
  void suspend();
  void setLimit(std::optional<Limit> limit);

  const std::vector<Choice>& choices() const { return choices_; }

 signals:
  void chosen(std::size_t index);

 protected:
  void paintOverlay(QPainter& painter) const override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  void showCurve(const Axes& axes);
  std::optional<std::size_t> choiceNear(QPointF pixel) const;

  std::vector<Choice> choices_;
  bool isSuspended_ = true;
  std::optional<Limit> limit_;
  std::optional<std::size_t> present_;
  std::optional<std::size_t> hovered_;
};

}  // namespace gw
