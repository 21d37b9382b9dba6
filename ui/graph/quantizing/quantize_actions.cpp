#include "ui/graph/quantizing/quantize_actions.h"

#include <QMenu>
#include <QPushButton>

#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/graph/document/quantize_choices.h"

namespace gw {

QuantizeActions::QuantizeActions(GraphDocument& document, QWidget& owner)
    : QObject(&owner),
      document_(document),
      actions_(owner, [&document] { return document.opened() != nullptr; }),
      start_(actions_.add(
          actions_.run, "quantize", tr("&Quantize"), Qt::CTRL | Qt::Key_U,
          [&document] { startQuantizing(document); },
          [&document] { return document.opened() && !document.isComparing(); })),
      keepInFloat_(actions_.add(
          actions_.edit, "keepInFloat", tr("&Keep in Float"), Qt::Key_K,
          [&document] { toggleFloat(document, selectedLayers(document)); },
          [&document] { return !selectedLayers(document).empty(); })),
      dataMenu_(new QMenu(tr("Cali&bration Data"), &owner)) {
  QList<QAction*> choices;
  const auto usePath = [this](const QString& path) { useData(DataSource{toPath(path)}); };
  actions_.add(choices, "calibrateOnFile", tr("Table or &Arrays…"), {},
               [&owner, usePath] { askToOpen(&owner, tr("Calibration Data"), dataFilters(), usePath); });
  actions_.add(choices, "calibrateOnFolder", tr("&Folder of Pictures…"), {},
               [&owner, usePath] { askForDirectory(&owner, tr("Calibration Data"), usePath); });
  actions_.add(choices, "calibrateOnTrainingData", tr("What &Train Reads"), {},
               [this] { useData(trainingData_()); });
  actions_.add(choices, "calibrateOnNothing", tr("&No Data"), {}, [this] { useData(std::nullopt); });
  dataMenu_->addActions(choices);
  actions_.run << dataMenu_->menuAction();
  for (const auto signal :
       {&GraphDocument::selectionChanged, &GraphDocument::reductionChanged, &GraphDocument::recipeChanged})
    connect(&document, signal, this, &QuantizeActions::update);
  update();
}

QWidget* QuantizeActions::dataButton(const char* name) {
  auto* button = new QPushButton;
  button->setObjectName(name);
  button->setProperty("role", "link");
  button->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  connect(button, &QPushButton::clicked, dataMenu_,
          [this, button] { dataMenu_->popup(button->mapToGlobal(button->rect().bottomLeft())); });
  connect(&document_, &GraphDocument::recipeChanged, button, [&document = document_, button] {
    const std::optional<DataSource>& data = document.recipe().quantize.settings.data;
    const QString file = data ? qt(data->path.filename().string()).replace('&', "&&") : tr("Choose data…");
    button->setText(file.isEmpty() ? tr("Built-in data") : file);
    button->setToolTip(data ? plainToolTip(qt(data->path.string()))
                            : tr("Real inputs, with or without targets. A few hundred are enough."));
  });
  return button;
}

void QuantizeActions::useData(std::optional<DataSource> source) {
  changeQuantizing(document_, tr("Choose Data"),
                   [&](QuantizeOptions& options) { options.settings.data = std::move(source); });
}

void QuantizeActions::update() {
  actions_.update();
  const std::vector<NodeId> layers = selectedLayers(document_);
  const bool areInFloat = !layers.empty() && std::ranges::all_of(layers, [&](NodeId layer) {
    return isInFloat(document_, layer);
  });
  keepInFloat_->setText(areInFloat ? tr("Convert Layer") : tr("&Keep in Float"));
}

}  // namespace gw
