#pragma once

#include <optional>
#include <string>
#include <vector>

#include <QWidget>

namespace gw {

/// A row for each true class, a column for each guess. A cell is chosen by a click or the arrow keys.
class ConfusionView : public QWidget {
  Q_OBJECT

 public:
  ConfusionView();

  /// Row by row.
  void setCounts(std::vector<std::string> names, std::vector<std::int64_t> counts);
  /// Its true class and its guess.
  std::optional<std::pair<std::size_t, std::size_t>> chosen() const;
  QSize sizeHint() const override;

  QRectF cellRect(std::size_t truth, std::size_t guess) const;
  /// Empty outside the cells.
  QString describeCellAt(QPointF point) const;

 signals:
  void chosenChanged();

 protected:
  void mousePressEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  bool event(QEvent* event) override;

 private:
  std::optional<std::size_t> cellAt(QPointF point) const;
  void choose(std::optional<std::size_t> cell);
  std::int64_t samplesOf(std::size_t truth) const;

  std::optional<std::size_t> chosen_;
  std::vector<std::string> names_;
  std::vector<std::int64_t> counts_;
};

}  // namespace gw
