#include "ui/train/results/confusion_view.h"

#include <numeric>
#include <span>

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

#include "core/base/text.h"
#include "ui/common/painting.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"

namespace gw {
namespace {

constexpr double kNameRoom = 66;
constexpr double kTitleRoom = 26;

}  // namespace

ConfusionView::ConfusionView() {
  setAccessibleName(tr("Confusion matrix"));
  setFocusPolicy(Qt::StrongFocus);
  setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
}

void ConfusionView::setCounts(std::vector<std::string> names, std::vector<std::int64_t> counts) {
  if (counts.empty()) names.clear();
  if (names == names_ && counts == counts_) return;
  if (names != names_) chosen_.reset();
  names_ = std::move(names);
  counts_ = std::move(counts);
  updateGeometry();
  update();
}

QSize ConfusionView::sizeHint() const {
  return {200, static_cast<int>(kNameRoom + kTitleRoom +
                                std::min(236.0, 44 * static_cast<double>(names_.size())))};
}

std::optional<std::pair<std::size_t, std::size_t>> ConfusionView::chosen() const {
  return chosen_ ? std::optional(std::pair(*chosen_ / names_.size(), *chosen_ % names_.size()))
                 : std::nullopt;
}

void ConfusionView::choose(std::optional<std::size_t> cell) {
  chosen_ = cell;
  update();
  emit chosenChanged();
}

void ConfusionView::mousePressEvent(QMouseEvent* event) {
  choose(cellAt(event->position()) == chosen_ ? std::nullopt : cellAt(event->position()));
}

void ConfusionView::keyPressEvent(QKeyEvent* event) {
  if (event->key() == Qt::Key_Escape) return choose(std::nullopt);
  if (counts_.empty() || event->key() < Qt::Key_Left || event->key() > Qt::Key_Down)
    return QWidget::keyPressEvent(event);
  const std::size_t all = counts_.size();
  const std::size_t step =
      std::array{all - 1, all - names_.size(), std::size_t{1}, names_.size()}.at(event->key() - Qt::Key_Left);
  choose(chosen_ ? (*chosen_ + step) % all : 0);
}

std::int64_t ConfusionView::samplesOf(std::size_t truth) const {
  const std::span row = std::span(counts_).subspan(truth * names_.size(), names_.size());
  return std::accumulate(row.begin(), row.end(), std::int64_t{0});
}

QRectF ConfusionView::cellRect(std::size_t truth, std::size_t guess) const {
  const double room = std::min(width() - kNameRoom - 8, height() - kNameRoom - kTitleRoom);
  const double side = std::clamp(room / static_cast<double>(names_.size()), 1.0, 56.0);
  return {kNameRoom + side * static_cast<double>(guess), kTitleRoom + side * static_cast<double>(truth), side,
          side};
}

std::optional<std::size_t> ConfusionView::cellAt(QPointF point) const {
  for (std::size_t index = 0; index < counts_.size(); ++index) {
    if (cellRect(index / names_.size(), index % names_.size()).contains(point)) return index;
  }
  return std::nullopt;
}

QString ConfusionView::describeCellAt(QPointF point) const {
  const std::optional<std::size_t> cell = cellAt(point);
  if (!cell) return {};
  const std::size_t truth = *cell / names_.size();
  return tr("%1 of %2 samples of %3 taken for %4")
      .arg(qt(formatCount(counts_[*cell])), qt(formatCount(samplesOf(truth))), qt(names_[truth]),
           qt(names_[*cell % names_.size()]));
}

bool ConfusionView::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QWidget::event(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  const QString text = describeCellAt(help->pos());
  QToolTip::showText(help->globalPos(), text.isEmpty() ? text : plainToolTip(text), this);
  return true;
}

void ConfusionView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), theme().canvas);
  painter.setPen(theme().mutedText);

  painter.setFont(smallFont());
  writeLine(painter, tr("Rows are true, columns guessed. Click a cell."), {8, 4, width() - 16.0, 18},
            Qt::AlignLeft, theme().mutedText);
  const std::size_t classes = names_.size();
  for (std::size_t truth = 0; truth < classes; ++truth) {
    const auto samples = static_cast<double>(std::max<std::int64_t>(samplesOf(truth), 1));
    for (std::size_t guess = 0; guess < classes; ++guess) {
      const std::int64_t count = counts_[truth * classes + guess];
      const QRectF cell = cellRect(truth, guess);
      // By the root, so that rare mistakes can still be seen.
      const double strength = 0.6 * std::sqrt(static_cast<double>(count) / samples);
      painter.fillRect(cell.width() > 6 ? cell.adjusted(0, 0, -1, -1) : cell,
                       count == 0
                           ? theme().tinted(theme().edge, 0.08)
                           : theme().tinted(truth == guess ? theme().accent : theme().removed, strength));
      const QString text = QString::number(count);
      if (count > 0 && painter.fontMetrics().horizontalAdvance(text) < cell.width() && cell.height() >= 12)
        writeLine(painter, text, cell, Qt::AlignHCenter, theme().text);
    }
    const QRectF row = cellRect(truth, 0);
    if (row.height() < 11) continue;
    writeLine(painter, qt(names_[truth]), {2, row.top(), kNameRoom - 6, row.height()}, Qt::AlignRight,
              theme().text);
    painter.save();
    painter.translate(cellRect(classes, truth).topLeft());
    painter.rotate(-90);
    writeLine(painter, qt(names_[truth]), {2 - kNameRoom, 0, kNameRoom - 6, row.width()}, Qt::AlignRight,
              theme().text);
    painter.restore();
  }
  painter.setPen(QPen(theme().text, 2));
  if (const auto cell = chosen())
    painter.drawRect(cellRect(cell->first, cell->second).adjusted(1, 1, -2, -2));
}

}  // namespace gw
