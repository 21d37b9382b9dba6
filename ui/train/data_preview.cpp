#include <QHeaderView>
#include <QLabel>
#include <QListWidget>
#include <QStackedWidget>
#include <QTableWidget>

#include "core/base/text.h"
#include "core/tensor/convert.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/train/detail_panes.h"
#include "ui/train/sample_views.h"

namespace gw {
namespace {

constexpr std::int64_t kMostSamples = 60;
constexpr std::int64_t kMostColumns = 40;
constexpr int kThumbnailSide = 48;

QString targetTextOf(const Dataset& data, std::int64_t sample) {
  const Tensor target = rowsOf(data.targets, {&sample, 1});
  if (target.count() != 1) return qt(formatElements(target, 3));
  const double number = toScalar(target);
  const bool isNamed = number >= 0 && number < static_cast<double>(data.classNames.size());
  return qt(isNamed ? data.classNames[static_cast<std::size_t>(number)]
                    : formatNumber(roundToDigits(number, 6)));
}

void showImages(QListWidget& list, const Dataset& data) {
  list.clear();
  // Files are decoded while the window waits.
  const std::int64_t count =
      std::min(data.size(), data.inputs.front().read ? kMostSamples / 3 : kMostSamples);
  for (std::int64_t index = 0; index < count; ++index) {
    // From all over, since a folder's images come class by class.
    const std::int64_t sample = index * (data.size() / count) + index % (data.size() / count);
    list.addItem(new QListWidgetItem(thumbnailOf(data, sample), targetTextOf(data, sample)));
  }
}

void showRows(QTableWidget& table, const Dataset& data) {
  const auto columns = static_cast<int>(cellsOf(data, 0, kMostColumns).size());
  QStringList titles{data.targetName.empty() ? QObject::tr("Target") : "→ " + qt(data.targetName)};
  for (int column = 0; column < columns; ++column)
    titles << (!data.features.empty() ? qt(data.features[column].name) : QString::number(column));
  table.clear();
  table.setColumnCount(columns + 1);
  table.setHorizontalHeaderLabels(titles);
  table.horizontalHeaderItem(0)->setTextAlignment(Qt::AlignLeft | Qt::AlignVCenter);
  table.setRowCount(static_cast<int>(std::min(data.size(), kMostSamples)));
  for (int row = 0; row < table.rowCount(); ++row) {
    table.setItem(row, 0, new QTableWidgetItem(targetTextOf(data, row)));
    const QStringList cells = cellsOf(data, row, columns);
    for (int column = 0; column < columns; ++column) {
      table.setItem(row, column + 1, new QTableWidgetItem(cells[column]));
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
  QObject::connect(&setup, &TrainSetup::changed, pages,
                   [=, &setup, shown = std::weak_ptr<const Dataset>()]() mutable {
                     const std::shared_ptr<const Dataset>& data = setup.data();
                     if (!data) return pages->setCurrentIndex(0);
                     if (std::exchange(shown, data).lock() == data && pages->currentIndex() != 0) return;
                     const bool areImages = data->holdsImages() && data->targets.count() == data->size();
                     areImages ? showImages(*images, *data) : showRows(*table, *data);
                     pages->setCurrentIndex(areImages ? 2 : 1);
                   });
  return pages;
}

}  // namespace gw
