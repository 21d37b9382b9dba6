#include "ui/train/confusion_view.h"

#include <numeric>

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

#include "core/base/text.h"
#include "ui/common/painting.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/train/run_text.h"

namespace gw {
namespace {

constexpr double kNameRoom = 66;
constexpr double kTitleRoom = 26;

}  // namespace

ConfusionView::ConfusionView(const RunControl& runs) : runs_(runs) {
  setAccessibleName(tr("Confusion matrix"));
  connect(&runs, &RunControl::listChanged, this, &ConfusionView::readRun);
  connect(&runs, &RunControl::readingsChanged, this, &ConfusionView::readRun);
}

void ConfusionView::readRun() {
  const RunRecord* run = runs_.selected();
  const bool isKnown = run && !run->classNames.empty() && run->readings.validation;
  const std::vector<std::int64_t> counts =
      isKnown ? run->readings.validation->confusion : std::vector<std::int64_t>();
  names_ = counts.empty() ? std::vector<std::string>() : run->classNames;
  if (std::exchange(counts_, counts) != counts) update();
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

QString ConfusionView::describeCellAt(QPointF point) const {
  for (std::size_t index = 0; index < counts_.size(); ++index) {
    const std::size_t truth = index / names_.size();
    const std::size_t guess = index % names_.size();
    if (cellRect(truth, guess).contains(point))
      return tr("%1 of %2 samples of %3 taken for %4")
          .arg(qt(formatCount(counts_[index])), qt(formatCount(samplesOf(truth))), qt(names_[truth]),
               qt(names_[guess]));
  }
  return {};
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
  if (counts_.empty()) {
    return painter.drawText(rect().adjusted(12, 12, -12, -12), Qt::AlignCenter | Qt::TextWordWrap,
                            tr("Appears after each epoch, for up to %1 classes and with validation samples.")
                                .arg(Targets::kMostNamedClasses));
  }
  painter.setFont(smallFont());
  writeLine(painter, tr("Rows are true classes, columns guesses"), {8, 4, width() - 16.0, 18}, Qt::AlignLeft,
            theme().mutedText);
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
}

}  // namespace gw
