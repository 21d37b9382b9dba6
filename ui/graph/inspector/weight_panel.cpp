#include "ui/graph/inspector/weight_panel.h"

#include <cmath>

#include <QAction>
#include <QHBoxLayout>
#include <QHeaderView>
#include <QLabel>
#include <QPainter>
#include <QSplitter>
#include <QTableView>
#include <QToolButton>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/onnx/model_file.h"
#include "ui/common/icons.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/graph/inspector/weight_table_model.h"

namespace gw {
namespace {

constexpr int kBins = 48;

QString brief(double number) {
  return qt(formatNumber(roundToDigits(number, 3)));
}

}  // namespace

class HistogramView : public QWidget {
 public:
  HistogramView() {
    setMinimumSize(220, 70);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Expanding);
  }

  void setSummary(TensorSummary summary) {
    summary_ = std::move(summary);
    update();
  }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    if (!summary_.spread) return;
    QPainter painter(this);
    const int line = fontMetrics().height();
    const QRectF bars = QRectF(rect()).adjusted(10, line + 4, -10, -line - 6);
    const std::int64_t tallest = std::ranges::max(summary_.histogram);
    const double step = bars.width() / static_cast<double>(summary_.histogram.size());
    for (std::size_t bin = 0; bin < summary_.histogram.size(); ++bin) {
      // Rounded up, so that a single outlier still shows.
      const double height = std::ceil(bars.height() * static_cast<double>(summary_.histogram[bin]) /
                                      static_cast<double>(tallest));
      painter.fillRect(
          QRectF(bars.left() + step * static_cast<double>(bin), bars.bottom() - height, step - 1, height),
          theme().accent);
    }
    painter.setPen(theme().border);
    painter.drawLine(bars.topLeft(), bars.topRight());
    painter.drawLine(bars.bottomLeft(), bars.bottomRight());
    painter.setPen(theme().mutedText);
    const QRectF labels = bars.adjusted(0, -line - 1, 0, line + 2);
    painter.drawText(labels, Qt::AlignTop | Qt::AlignLeft, qt(formatCount(tallest, "value")));
    painter.drawText(labels, Qt::AlignBottom | Qt::AlignLeft, brief(summary_.spread->least));
    painter.drawText(labels, Qt::AlignBottom | Qt::AlignRight, brief(summary_.spread->greatest));
  }

 private:
  TensorSummary summary_;
};

WeightPanel::WeightPanel()
    : name_(plainLabel({}, "muted")),
      statistics_(plainLabel()),
      histogram_(new HistogramView),
      values_(new WeightTableModel(this)) {
  setObjectName("weightPanel");
  name_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  statistics_->setObjectName("weightStatistics");
  statistics_->setWordWrap(true);
  statistics_->setContentsMargins(10, 8, 10, 4);
  statistics_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  QTableView* table = rowTable("weightValues");
  table->setModel(values_);
  table->setSelectionBehavior(QAbstractItemView::SelectItems);
  table->verticalHeader()->show();
  table->horizontalHeader()->setSectionResizeMode(QHeaderView::Interactive);
  table->horizontalHeader()->setDefaultSectionSize(fontMetrics().horizontalAdvance("-0.000000000") + 12);

  QHBoxLayout* header = nullptr;
  QSplitter* body = splitter("weightParts", Qt::Horizontal, {column({statistics_, histogram_}), table});
  body->setSizes({260, 440});
  body->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->addWidget(column({headerBar(tr("Weight"), &header), body}));
  header->addWidget(name_, 1);
  QAction* close = makeAction(this, "closeWeight", tr("Close"), {}, [this] { dismiss(); });
  close->setIcon(icon("close"));
  header->addWidget(toolButton(close));
  connect(&summarizing_, &Job::cancelled, this,
          [this] { statistics_->setText(tr("The statistics were cancelled.")); });
  hide();
}

void WeightPanel::showWeight(const Model& model, const QString& name, const Tensor& tensor) {
  try {
    requireDataUnchanged(model);
  } catch (const Error& error) {
    emit summarizing_.failed(qt(error.what()));
    return;
  }
  summarizing_.cancel();
  name_->setText(QString("%1 %2 · %3").arg(qt(nameOf(tensor.type())), qt(formatShape(tensor.shape())), name));
  values_->show(tensor);
  histogram_->setSummary({});
  show();
  if (!isNumeric(tensor.type()))
    return statistics_->setText(tr("There are no statistics for %1.").arg(qt(nameOf(tensor.type()))));
  statistics_->setText(tr("Reading…"));
  summarizing_.start(tr("Reading the weight"), [this, tensor](const Progress& progress) {
    return [this, count = tensor.count(), summary = summarize(tensor, kBins, progress)] {
      showSummary(summary, count);
    };
  });
}

void WeightPanel::dismiss() {
  summarizing_.cancel();
  values_->show({});
  hide();
}

void WeightPanel::showSummary(const TensorSummary& summary, std::int64_t count) {
  QStringList lines{qt(formatCount(count, "value") + ", " + formatCount(summary.zeros, "zero"))};
  if (const auto& spread = summary.spread) {
    lines << tr("From %1 to %2").arg(brief(spread->least), brief(spread->greatest));
    lines << tr("Mean %1, deviation %2").arg(brief(spread->mean), brief(spread->deviation));
  }
  if (summary.notFinite > 0) lines << tr("%1 infinite or NaN").arg(qt(formatCount(summary.notFinite)));
  statistics_->setText(lines.join('\n'));
  histogram_->setSummary(summary);
}

}  // namespace gw
