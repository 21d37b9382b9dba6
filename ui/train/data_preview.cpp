#include <QHeaderView>
#include <QLabel>
#include <QListWidget>
#include <QStackedWidget>
#include <QTableWidget>

#include "core/base/text.h"
#include "core/tensor/convert.h"
#include "core/tensor/strided.h"
#include "core/train/task/feed.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/train/detail_panes.h"

namespace gw {
namespace {

constexpr std::int64_t kMostSamples = 60;
constexpr std::int64_t kMostColumns = 40;
constexpr int kThumbnailSide = 48;

Tensor sampleOf(const Tensor& array, std::int64_t sample) {
  return rowsOf(array, {&sample, 1});
}

QString targetTextOf(const Dataset& data, std::int64_t sample) {
  const Tensor target = sampleOf(data.targets, sample);
  if (target.count() != 1) return qt(formatElements(target, 3));
  const double number = toScalar(target);
  const bool isNamed = number >= 0 && number < static_cast<double>(data.classNames.size());
  return qt(isNamed ? data.classNames[static_cast<std::size_t>(number)]
                    : formatNumber(roundToDigits(number, 6)));
}

/// With the sample's own range stretched from black to white.
QPixmap thumbnailOf(const Tensor& sample, const ImageShape& shape) {
  const Tensor upright = sample.reshaped(shape.sampleShape());
  const std::vector<float> values =
      toVector<float>(shape.channelsLast ? upright : transposed(upright, {1, 2, 0}));
  const auto [low, high] = std::ranges::minmax(values);
  std::vector<float> levels(values.size());
  std::ranges::transform(values, levels.begin(), [low = low, range = high - low](float value) {
    return 255 * (value - low) / range;
  });
  const std::vector<std::uint8_t> bytes = toVector<std::uint8_t>(Tensor::list(levels));
  const QImage image(bytes.data(), static_cast<int>(shape.width), static_cast<int>(shape.height),
                     shape.width * shape.channels,
                     shape.channels == 1 ? QImage::Format_Grayscale8 : QImage::Format_RGB888);
  return QPixmap::fromImage(image.copy().scaled(2 * kThumbnailSide, 2 * kThumbnailSide, Qt::KeepAspectRatio));
}

void showImages(QListWidget& list, const Dataset& data, const ImageShape& shape) {
  list.clear();
  const std::int64_t count = std::min(data.size(), kMostSamples);
  for (std::int64_t index = 0; index < count; ++index) {
    // From all over, since a folder's images come class by class.
    const std::int64_t sample = index * (data.size() / count) + index % (data.size() / count);
    list.addItem(new QListWidgetItem(thumbnailOf(sampleOf(data.inputs.front().values, sample), shape),
                                     targetTextOf(data, sample)));
  }
}

void showRows(QTableWidget& table, const Dataset& data) {
  const Tensor& inputs = data.inputs.front().values;
  const auto columns =
      static_cast<int>(isNumeric(inputs.type()) ? std::min(inputs.count() / data.size(), kMostColumns) : 0);
  QStringList titles{data.targetName.empty() ? QObject::tr("Target") : "→ " + qt(data.targetName)};
  for (int column = 0; column < columns; ++column)
    titles << (data.featureNames.empty() ? QString::number(column) : qt(data.featureNames[column]));
  table.clear();
  table.setColumnCount(columns + 1);
  table.setHorizontalHeaderLabels(titles);
  table.horizontalHeaderItem(0)->setTextAlignment(Qt::AlignLeft | Qt::AlignVCenter);
  table.setRowCount(static_cast<int>(std::min(data.size(), kMostSamples)));
  for (int row = 0; row < table.rowCount(); ++row) {
    table.setItem(row, 0, new QTableWidgetItem(targetTextOf(data, row)));
    const std::vector<double> values =
        columns > 0 ? toVector<double>(sampleOf(inputs, row)) : std::vector<double>();
    for (int column = 0; column < columns; ++column) {
      table.setItem(row, column + 1,
                    new QTableWidgetItem(qt(formatNumber(roundToDigits(values[column], 5)))));
      table.item(row, column + 1)->setTextAlignment(Qt::AlignRight | Qt::AlignVCenter);
    }
  }
  table.resizeColumnsToContents();
}

}  // namespace

QWidget* dataPreview(const TrainSetup& setup) {
  auto* pages = new QStackedWidget;
  auto* table = new QTableWidget;
  table->setObjectName("dataRows");
  table->setEditTriggers(QAbstractItemView::NoEditTriggers);
  table->setFrameShape(QFrame::NoFrame);
  table->setShowGrid(false);
  table->setTabKeyNavigation(false);
  table->horizontalHeader()->setStretchLastSection(true);
  table->horizontalHeader()->setDefaultAlignment(Qt::AlignRight | Qt::AlignVCenter);
  table->verticalHeader()->hide();
  table->verticalHeader()->setDefaultSectionSize(table->fontMetrics().height() + 8);
  auto* images = new QListWidget;
  images->setObjectName("dataImages");
  images->setFrameShape(QFrame::NoFrame);
  images->setViewMode(QListView::IconMode);
  images->setMovement(QListView::Static);
  images->setResizeMode(QListView::Adjust);
  images->setIconSize({kThumbnailSide, kThumbnailSide});
  images->setGridSize({kThumbnailSide + 20, kThumbnailSide + images->fontMetrics().height() + 12});
  for (QWidget* page : std::initializer_list<QWidget*>{
           hintLabel(QObject::tr("Choose data to see some of it here.")), table, images})
    pages->addWidget(page);
  QObject::connect(
      &setup, &TrainSetup::changed, pages, [=, &setup, shown = std::weak_ptr<const Dataset>()]() mutable {
        const std::shared_ptr<const Dataset>& data = setup.data();
        if (!data) return pages->setCurrentIndex(0);
        if (std::exchange(shown, data).lock() == data && pages->currentIndex() != 0) return;
        const Tensor& inputs = data->inputs.front().values;
        const std::optional<ImageShape> shape = ImageShape::of(sampleShapeOf(inputs));
        const bool areImages =
            shape && isNumeric(inputs.type()) && inputs.count() > 0 && data->targets.count() == data->size();
        areImages ? showImages(*images, *data, *shape) : showRows(*table, *data);
        pages->setCurrentIndex(areImages ? 2 : 1);
      });
  return pages;
}

}  // namespace gw
