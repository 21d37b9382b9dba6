#include "ui/graph/panes/timeline_bar.h"

#include <QAction>
#include <QHBoxLayout>
#include <QLabel>
#include <QMouseEvent>
#include <QPainter>
#include <QSlider>
#include <QToolButton>

#include "core/base/text.h"
#include "core/stages/story.h"
#include "ui/common/icons.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"

namespace gw {

/// A track with a notch where each pass ends. A click jumps to its place.
class PassSlider : public QSlider {
 public:
  PassSlider() : QSlider(Qt::Horizontal) { setMinimumSize(80, 22); }

  std::vector<std::size_t> passEnds;

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    const double middle = height() / 2.0;
    const QColor filled = isEnabled() ? theme().accent : theme().edge;
    const auto track = [&](double to, const QColor& color) {
      painter.setPen(QPen(color, 4, Qt::SolidLine, Qt::RoundCap));
      painter.drawLine(QLineF(kInset, middle, to, middle));
    };
    track(width() - kInset, theme().border);
    track(xOf(value()), filled);
    painter.setPen(QPen(theme().mutedText, 1));
    for (const std::size_t end : passEnds) {
      const double x = xOf(static_cast<int>(end));
      painter.drawLine(QLineF(x, middle - 6, x, middle + 6));
    }
    painter.setPen(QPen(hasFocus() ? theme().text : filled, 2));
    painter.setBrush(theme().panel);
    painter.drawEllipse(QPointF(xOf(value()), middle), 6, 6);
  }

  void mousePressEvent(QMouseEvent* event) override { mouseMoveEvent(event); }

  void mouseMoveEvent(QMouseEvent* event) override {
    if (event->buttons() & Qt::LeftButton)
      setValue(qRound((event->position().x() - kInset) / (width() - 2 * kInset) * maximum()));
  }

 private:
  static constexpr double kInset = 9;

  double xOf(int position) const {
    return kInset + (width() - 2 * kInset) * (maximum() > 0 ? 1.0 * position / maximum() : 1);
  }
};

TimelineBar::TimelineBar(GraphDocument& document)
    : document_(document), slider_(new PassSlider), position_(plainLabel({}, "muted")) {
  setProperty("role", "footer");
  setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
  slider_->setObjectName("timeline");
  slider_->setAccessibleName(tr("Timeline of rewrites"));
  position_->setObjectName("timelinePosition");
  position_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(6, 2, 10, 2);
  layout->setSpacing(2);
  const auto addStep = [&](const char* name, const QString& text, const QKeySequence& keys,
                           const std::function<void()>& step) {
    QAction* action = makeAction(this, name, text, keys, step);
    action->setIcon(icon(name));
    action->setIconVisibleInMenu(false);
    layout->addWidget(toolButton(action));
    steps_ << action;
  };
  addStep("passBack", tr("Back One Pass"), Qt::CTRL | Qt::Key_BracketLeft, [this] { stepPass(-1); });
  addStep("stepBack", tr("Back One Step"), Qt::Key_BracketLeft,
          [this] { slider_->setValue(slider_->value() - 1); });
  layout->addWidget(slider_, 1);
  addStep("stepForward", tr("Forward One Step"), Qt::Key_BracketRight,
          [this] { slider_->setValue(slider_->value() + 1); });
  addStep("passForward", tr("Forward One Pass"), Qt::CTRL | Qt::Key_BracketRight, [this] { stepPass(1); });
  layout->addWidget(position_);

  connect(slider_, &QSlider::valueChanged, this, [this](int stop) {
    document_.showMoment(stops_.at(stop));
    showPosition();
  });
  connect(&document, &GraphDocument::reductionChanged, this, &TimelineBar::showReduction);
  showReduction();
}

void TimelineBar::showReduction() {
  const QSignalBlocker quiet(slider_);
  const StagedModel* reduced = document_.isComparing() ? nullptr : document_.reduced();
  if (parentWidget()) setHidden(document_.isComparing());
  stops_ = reduced ? timelineStops(*reduced) : std::vector<std::size_t>{0};
  const int total = static_cast<int>(stops_.size()) - 1;
  slider_->passEnds.clear();
  for (const std::size_t end : reduced ? passEnds(reduced->journal) : std::vector<std::size_t>())
    slider_->passEnds.push_back(std::ranges::lower_bound(stops_, end) - stops_.begin());
  slider_->setRange(0, total);
  slider_->setValue(total);
  slider_->setPageStep(std::max(total / 20, 1));
  slider_->setEnabled(total > 0);
  slider_->update();
  // Wide enough for every position, so that the track keeps its length under the pointer.
  position_->setFixedWidth(
      fontMetrics().horizontalAdvance(tr("Step %1 of %1, pass 00").arg(qt(formatCount(total)))) + 12);
  showPosition();
}

void TimelineBar::showPosition() {
  const int count = slider_->value();
  const QString total = qt(formatCount(slider_->maximum()));
  if (count == slider_->maximum()) {
    position_->setText(count == 0 ? tr("No rewrites") : tr("After %1").arg(qt(formatCount(count, "step"))));
  } else if (count == 0) {
    position_->setText(tr("Before any rewrite"));
  } else {
    position_->setText(tr("Step %1 of %2, pass %3")
                           .arg(qt(formatCount(count)), total)
                           .arg(document_.reduced()->journal[stops_[count] - 1].pass));
  }
  for (int index = 0; index < steps_.size(); ++index)
    steps_[index]->setEnabled(index < 2 ? count > 0 : count < slider_->maximum());
}

void TimelineBar::stepPass(int direction) {
  const std::vector<std::size_t>& ends = slider_->passEnds;
  const auto now = static_cast<std::size_t>(slider_->value());
  if (direction > 0) return slider_->setValue(static_cast<int>(*std::ranges::upper_bound(ends, now)));
  const auto next = std::ranges::lower_bound(ends, now);
  slider_->setValue(next == ends.begin() ? 0 : static_cast<int>(*std::prev(next)));
}

}  // namespace gw
