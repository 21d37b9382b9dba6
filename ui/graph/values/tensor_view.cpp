#include "ui/graph/values/tensor_view.h"

#include <cmath>

#include <QHBoxLayout>
#include <QHeaderView>
#include <QPainter>
#include <QStackedWidget>
#include <QTableView>

#include "core/base/text.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/graph/values/tensor_table_model.h"

namespace gw {
namespace {

QString brief(double number) {
  return qt(formatNumber(roundToDigits(number, 3)));
}

}  // namespace

class HistogramView : public QWidget {
 public:
  HistogramView() {
    setMinimumSize(120, 60);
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

Exhibit Exhibit::of(QString caption, const Tensor& tensor, const Progress& progress) {
  constexpr int kBins = 48;
  caption += qt(nameOf(tensor.type()) + ' ' + formatShape(tensor.shape()));
  if (!isNumeric(tensor.type()))
    return {caption, QObject::tr("There are no statistics for %1.").arg(qt(nameOf(tensor.type()))), tensor};
  const TensorSummary summary = summarize(tensor, kBins, progress);
  QStringList lines{qt(formatCount(tensor.count(), "value") + ", " + formatCount(summary.zeros, "zero"))};
  if (const auto& spread = summary.spread) {
    lines << QObject::tr("From %1 to %2").arg(brief(spread->least), brief(spread->greatest));
    lines << QObject::tr("Mean %1, deviation %2").arg(brief(spread->mean), brief(spread->deviation));
  }
  if (summary.notFinite > summary.nans)
    lines << QObject::tr("%1 infinite").arg(qt(formatCount(summary.notFinite - summary.nans)));
  if (summary.nans > 0) lines << qt(formatCount(summary.nans, "NaN"));
  return {caption, lines.join('\n'), tensor, summary, FeatureMaps::of(tensor)};
}

TensorView::TensorView()
    : caption_(new ElidedLabel("heading")),
      statistics_(plainLabel()),
      histogram_(new HistogramView),
      maps_(new FeatureMapsView),
      numbers_(new TensorTableModel(this)),
      pages_(new QStackedWidget) {
  caption_->setObjectName("tensorCaption");
  statistics_->setObjectName("tensorStatistics");
  statistics_->setWordWrap(true);
  statistics_->setMinimumWidth(1);
  statistics_->setContentsMargins(10, 4, 0, 0);
  statistics_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  maps_->setObjectName("featureMaps");
  QTableView* table = rowTable("tensorNumbers");
  table->setModel(numbers_);
  table->setSelectionBehavior(QAbstractItemView::SelectItems);
  table->verticalHeader()->show();
  table->horizontalHeader()->setSectionResizeMode(QHeaderView::Interactive);
  table->horizontalHeader()->setDefaultSectionSize(fontMetrics().horizontalAdvance("-0.000000000") + 12);
  pages_->addWidget(maps_);
  pages_->addWidget(table);
  pages_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  QWidget* figures = column({statistics_, histogram_});
  figures->setFixedWidth(fontMetrics().horizontalAdvance("Mean -0.000, deviation 0.000") + 16);
  auto* title = new QHBoxLayout;
  title->setContentsMargins(10, 6, 6, 0);
  title->addWidget(caption_);
  auto* layout = new QGridLayout(this);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->setSpacing(0);
  layout->addLayout(title, 0, 0, 1, 2);
  layout->addWidget(figures, 1, 0);
  layout->addWidget(pages_, 1, 1);
  layout->setRowStretch(1, 1);
  layout->setColumnStretch(1, 1);
}

void TensorView::showExhibit(const Exhibit& exhibit) {
  caption_->setText(exhibit.caption);
  statistics_->setText(exhibit.text);
  histogram_->setSummary(exhibit.summary);
  maps_->setMaps(exhibit.maps);
  numbers_->show(exhibit.tensor);
  hasMaps_ = !exhibit.maps.images.empty() || exhibit.tensor.type() == ElementType::Undefined;
}

void TensorView::preferNumbers(bool prefers) {
  pages_->setCurrentIndex(prefers || !hasMaps_ ? 1 : 0);
}

}  // namespace gw
