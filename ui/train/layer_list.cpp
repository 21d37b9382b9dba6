#include <QAction>

#include "core/base/text.h"
#include "ui/common/check_list.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/train/detail_panes.h"

namespace gw {
namespace {

struct LayerRow {
  std::string name;
  std::int64_t weights = 0;
  bool isTrained = false;
};

std::vector<LayerRow> layersOf(const TrainSetup& setup) {
  std::vector<LayerRow> layers;
  std::map<std::string, std::size_t> rows;
  for (const Trainable& trainable : setup.trainables()) {
    if (trainable.isStatistic()) continue;
    const auto [row, isNew] = rows.try_emplace(trainable.layer, layers.size());
    if (isNew) layers.push_back({trainable.layer});
    layers[row->second].weights += trainable.count;
    if (!trainable.isFrozenBy(setup.choices().network)) layers[row->second].isTrained = true;
  }
  return layers;
}

/// Of each layer's largest weight, which says more than its bias does.
std::map<std::string, double> updateSizesOf(const RunRecord* run) {
  std::map<std::string, std::int64_t> largest;
  std::map<std::string, double> sizes;
  for (std::size_t index = 0; run && run->task && index < run->readings.latest.updateSizes.size(); ++index) {
    const Trainable& trainable = run->task->trained[index];
    if (trainable.count <= largest[trainable.layer]) continue;
    largest[trainable.layer] = trainable.count;
    sizes[trainable.layer] = run->readings.latest.updateSizes[index];
  }
  return sizes;
}

/// Spells out whatever patterns there were, so that one layer can be taken out of them.
void setFrozen(TrainChoices& choices, const std::vector<Trainable>& trainables, const std::string& layer,
               bool isFrozen) {
  std::vector<std::string> frozen;
  for (const Trainable& trainable : trainables) {
    if (trainable.layer == layer ? isFrozen : trainable.isFrozenBy(choices.network))
      frozen.push_back(trainable.name);
  }
  choices.network.frozen = std::move(frozen);
}

}  // namespace

QWidget* layerList(TrainSetup& setup, const RunControl& runs) {
  auto* list = new CheckList(
      "layers", {QObject::tr("Trained"), QObject::tr("Weights"), QObject::tr("Update"), QString()},
      QObject::tr("Open a model to see its layers, and to freeze some."));
  constexpr int kUpTo = 3;
  list->headerItem()->setToolTip(
      2, QObject::tr("The length of the last update over that of the weight. About 1e-3 is usual."));
  const auto showUpdates = [list, &setup, &runs] {
    const QSignalBlocker quiet(list);
    const RunRecord* run = runs.selected();
    const std::map<std::string, double> sizes =
        updateSizesOf(run && run->task && run->task->opened == setup.model() ? run : nullptr);
    for (int row = 0; row < list->topLevelItemCount(); ++row) {
      const auto size = sizes.find(list->topLevelItem(row)->text(0).toStdString());
      list->topLevelItem(row)->setText(
          2, size == sizes.end() ? "–" : QString::number(size->second, 'e', 1).replace("e-0", "e-"));
    }
  };
  const auto showLayers = [=, &setup, &runs] {
    const QSignalBlocker quiet(list);
    const std::vector<LayerRow> layers = layersOf(setup);
    list->setRowCount(layers.size());
    for (int row = 0; row < std::ssize(layers); ++row) {
      QTreeWidgetItem& item = *list->topLevelItem(row);
      list->setCells(row, {qt(layers[row].name), qt(formatAmount(static_cast<double>(layers[row].weights)))});
      item.setToolTip(0, plainToolTip(item.text(0)));
      item.setText(kUpTo, "❄↑");
      item.setForeground(kUpTo, theme().accent);
      item.setToolTip(kUpTo, QObject::tr("Freeze this layer and all before it, and train the rest (Enter)"));
      item.setCheckState(0, layers[row].isTrained ? Qt::Checked : Qt::Unchecked);
      item.setFlags(item.flags().setFlag(Qt::ItemIsUserCheckable, !runs.active()));
    }
    showUpdates();
  };
  QObject::connect(&setup, &TrainSetup::changed, list, showLayers);
  QObject::connect(&runs, &RunControl::listChanged, list, showLayers);
  QObject::connect(&runs, &RunControl::readingsChanged, list, showUpdates);
  QObject::connect(list, &QTreeWidget::itemChanged, &setup, [&setup](QTreeWidgetItem* item) {
    const bool isFrozen = item->checkState(0) == Qt::Unchecked;
    setup.edit(isFrozen ? QObject::tr("Freeze Layer") : QObject::tr("Train Layer"),
               [&](TrainChoices& choices) {
                 setFrozen(choices, setup.trainables(), item->text(0).toStdString(), isFrozen);
               });
  });
  const auto freezeUpTo = [&setup, &runs](const QTreeWidgetItem* item) {
    if (!item || runs.active()) return;
    setup.edit(QObject::tr("Freeze Up to Layer"), [&](TrainChoices& choices) {
      choices.network.frozen = weightsUpTo(setup.trainables(), item->text(0).toStdString());
    });
  };
  QObject::connect(list, &QTreeWidget::itemClicked, &setup, [=](const QTreeWidgetItem* item, int column) {
    if (column == kUpTo) freezeUpTo(item);
  });
  QAction* action = makeAction(list, "freezeUpTo", QObject::tr("Freeze Up to Here"), Qt::Key_Return,
                               [=] { freezeUpTo(list->currentItem()); });
  action->setShortcutContext(Qt::WidgetShortcut);
  list->addAction(action);
  list->setContextMenuPolicy(Qt::ActionsContextMenu);
  return list;
}

}  // namespace gw
